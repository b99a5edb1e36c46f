(* Nearly orthonormal vectors with small residuals locate every eigenvalue. *)
From mathcomp Require Import all_ssreflect all_algebra ring.
From Refpca Require Import Vectors Spectral Bounded.
Set Implicit Arguments. Unset Strict Implicit.
Import Order.TTheory GRing.Theory Num.Theory.
Local Open Scope ring_scope.

Section Weyl.
Variables (R : rcfType) (n : nat) (Q V : 'M[R]_n).
Hypothesis QQ : Q *m Q^T = 1%:M.

(* The quadratic form of a composed matrix is a sum over the coordinates. *)
Lemma form_composed (B : 'M[R]_n) d x :
  dot (x *m composed B d) x = \sum_j d j * (x *m B^T) 0 j ^+ 2.
Proof. by rewrite /composed !mulmxA dotM dot_diag; apply: eq_bigr => j _; rewrite mxE. Qed.

(* Fewer than n conditions leave a nonzero vector: here, one per index but k. *)
Lemma common_direction (I : pred 'I_n) k : exists2 x : 'rV_n, x != 0 &
  forall j, j != k -> (x *m (if I j then Q else V)^T) 0 j = 0.
Proof.
pose N := \matrix_(i, j) if j == k then 0 else (if I j then Q else V) j i.
have /det0P [x x_neq0 /rowP xN] : \det N == 0.
  by rewrite (expand_det_col _ k) big1 // => i _; rewrite mxE eqxx mul0r.
exists x => // j /negPf other; move: (xN j); rewrite !mxE => zero; rewrite -[RHS]zero.
by apply: eq_bigr => i _; rewrite !mxE other.
Qed.

(* Half of Weyl's inequality, by Courant and Fischer's argument. Take x orthogonal to the rows of Q
   in I and to the rows of V outside I. On x, the first form is at most d k, and the second is not
   negative. *)
Lemma weyl_half d m (I : pred 'I_n) k e :
  bounded (composed Q d - composed V m) e -> ~~ I k -> m k = 0 ->
  (forall j, ~~ I j -> d j <= d k) -> (forall j, I j -> 0 <= m j) -> 0 <= d k + n%:R * e.
Proof.
move=> close outside mk below above; have [x x_neq0 orthogonal] := common_direction I k.
have length : dot x x = dot (x *m Q^T) (x *m Q^T).
  by rewrite dotM trmxK -mulmxA (mulmx1C QQ) mulmx1.
have first_form : dot (x *m composed Q d) x <= d k * dot x x.
  rewrite form_composed length dotE mulr_sumr; apply: ler_sum => j _; rewrite -expr2.
  have [->//|/orthogonal] := eqVneq j k; case: (I j) (below j) => [_ ->|/(_ isT) less _].
    by rewrite expr2 !mulr0.
  by rewrite ler_wpmul2r ?sqr_ge0.
have second_form : 0 <= dot (x *m composed V m) x.
  rewrite form_composed; apply: sumr_ge0 => j _.
  have [->|/orthogonal] := eqVneq j k; first by rewrite mk mul0r.
  case: (I j) (above j) => [/(_ isT) positive _|_ ->]; last by rewrite expr2 !mulr0.
  by rewrite mulr_ge0 ?sqr_ge0.
rewrite -(@pmulr_lge0 _ (dot x x)) ?dot_gt0 // mulrDl; apply: le_trans (bounded_form x close) _.
by rewrite ler_add2r mulmxBr dotBl ler_subl_addr (le_trans first_form) // ler_addl.
Qed.

(* Scaling and shifting the eigenvalues. *)
Lemma composed_affine (B : 'M[R]_n) d a t :
  composed B (fun j => a * (d j - t)) = a *: (composed B d - t *: (B^T *m B)).
Proof.
rewrite /composed (_ : diag_mx _ = a *: (diag_mx (\row_i d i) - t%:M)).
  by rewrite -scalemxAr -scalemxAl mulmxBr mulmxBl mul_mx_scalar -scalemxAl.
by apply/matrixP => i j; rewrite !mxE -mulrnBl mulrnAr.
Qed.

Variables (d mu : 'I_n -> R) (skew residual : R).
Let S := composed Q d.
Hypothesis d_descends : forall i j : 'I_n, (i <= j)%N -> d j <= d i.
Hypothesis mu_descends : forall i j : 'I_n, (i <= j)%N -> mu j <= mu i.
Hypothesis V_small : bounded V 1.
Hypothesis V_orthonormal : bounded (1%:M - V^T *m V) skew.
Hypothesis V_eigen : bounded (V *m S - diag_mx (\row_i mu i) *m V) residual.

(* About any origin t, S is close to the matrix that the trial pairs compose. *)
Lemma nearly_composed t size : bounded (S - t%:M) size ->
  bounded (S - t *: (Q^T *m Q) - (composed V mu - t *: (V^T *m V)))
    (n%:R * (skew * size + residual)).
Proof.
move=> S_small; rewrite mulrDr -[residual]mul1r.
have := boundedD (boundedM V_orthonormal S_small) (boundedM (boundedT V_small) V_eigen).
congr bounded; rewrite (mulmx1C QQ) mulmxBl mul1mx !mulmxBr mul_mx_scalar scalemx1 !mulmxA.
by rewrite -[LHS]addrA; congr (_ + _); rewrite !opprB addrA subrK.
Qed.

(* Both halves together: eigenvalue k is near centre k. *)
Theorem weyl k size : bounded (S - (mu k)%:M) size ->
  `|d k - mu k| <= n%:R * (n%:R * (skew * size + residual)).
Proof.
move/nearly_composed => close; rewrite ler_norml; apply/andP; split.
  rewrite -subr_ge0 opprK -[d k - _]mul1r.
  apply: (@weyl_half (fun j => 1 * (d j - mu k)) (fun j => 1 * (mu j - mu k)) (fun j => j < k)%N).
  - by rewrite !composed_affine !scale1r.
  - by rewrite ltnn.
  - by rewrite subrr mulr0.
  - by move=> j; rewrite -leqNgt !mul1r ler_add2r; apply: d_descends.
  by move=> j /ltnW /mu_descends; rewrite mul1r subr_ge0.
rewrite -subr_ge0 addrC -mulN1r.
apply: (@weyl_half (fun j => -1 * (d j - mu k)) (fun j => -1 * (mu j - mu k)) (fun j => k < j)%N).
- by rewrite !composed_affine !scaleN1r -opprD; apply: boundedN.
- by rewrite ltnn.
- by rewrite subrr mulr0.
- by move=> j; rewrite -leqNgt !mulN1r ler_opp2 ler_add2r; apply: d_descends.
by move=> j /ltnW /mu_descends; rewrite mulN1r oppr_ge0 subr_le0.
Qed.
End Weyl.
