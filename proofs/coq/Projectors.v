(* The projector onto an eigenspace is close to the sum of v'v over its trial vectors. *)
From mathcomp Require Import all_ssreflect all_algebra ring.
From Refpca Require Import Statement Spectral Bounded.
Set Implicit Arguments. Unset Strict Implicit.
Import Order.TTheory GRing.Theory Num.Theory.
Local Open Scope ring_scope.

Section Projectors.
Variables (R : rcfType) (n : nat) (Q : 'M[R]_n) (d : 'I_n -> R).
Hypothesis QQ : Q *m Q^T = 1%:M.
Let S := composed Q d.

(* The sum of b'b over the chosen rows b of B. *)
Definition span_of (B : 'M[R]_n) (chosen : pred 'I_n) := composed B (fun j => (chosen j)%:R).

(* Its entries, as sums. *)
Lemma span_ofE B chosen i j : span_of B chosen i j = \sum_(k | chosen k) B k i * B k j.
Proof.
rewrite /span_of /composed mul_mx_diag mxE [RHS]big_mkcond; apply: eq_bigr => k _.
by rewrite !mxE; case: (chosen k); rewrite ?mulr1 ?mulr0 ?mul0r.
Qed.

(* Two matrices are equal if their rows have the same coordinates. *)
Lemma same_coordinates m (A B : 'M_(m, n)) :
  (forall i j, (A *m Q^T) i j = (B *m Q^T) i j) -> A = B.
Proof. by move/matrixP/(congr1 (mulmxr Q)); rewrite /= -!mulmxA (mulmx1C QQ) !mulmx1. Qed.

(* Eigenvectors that are chosen by their eigenvalue x span its eigenspace. *)
Lemma span_projects x (chosen : pred 'I_n) : (forall j, chosen j = (d j == x)) ->
  projects_on S x (span_of Q chosen).
Proof.
move=> chosenE; split.
- by rewrite /span_of /composed !trmx_mul trmxK tr_diag_mx mulmxA.
- apply: same_coordinates => i j; rewrite composed_coordinates // -[span_of _ _]mul1mx.
  by rewrite composed_coordinates //; case: (chosen j); rewrite ?mulr1 ?mulr0.
have scaled (v : 'rV_n) i j : (x *: v *m Q^T) i j = (v *m Q^T) i j * x.
  by rewrite -scalemxAl mxE mulrC.
move=> v; split=> fixed; apply: same_coordinates => i j.
  rewrite scaled composed_coordinates // -fixed composed_coordinates // chosenE.
  by case: eqP => [->|]; rewrite ?mulr0 ?mul0r.
rewrite composed_coordinates // chosenE; case: eqVneq => [_|different]; first by rewrite mulr1.
apply/esym/eqP; rewrite mulr0; apply: contraNT different => nonzero.
by rewrite -(inj_eq (mulfI nonzero)) -scaled -fixed composed_coordinates.
Qed.

Variables (V : 'M[R]_n) (mu : 'I_n -> R) (skew residual : R).
Hypothesis V_small : bounded V 1.
Hypothesis V_orthonormal : bounded (1%:M - V^T *m V) skew.
Hypothesis V_eigen : bounded (V *m S - diag_mx (\row_i mu i) *m V) residual.

(* A trial vector has little along an eigenvector whose eigenvalue is far from its centre. *)
Lemma overlap_small i j : `|(V *m Q^T) i j| * `|d j - mu i| <= n%:R * residual.
Proof.
have := boundedM V_eigen (boundedT (orthonormal_bounded QQ)) i j.
rewrite mulr1 -normrM mulrBr -(composed_coordinates _ _ _ _ QQ) mulmxBl -(mulmxA (diag_mx _)).
rewrite mul_diag_mx; move: (V *m S *m Q^T) (V *m Q^T) => A B.
by rewrite !mxE (mulrC (mu i)).
Qed.

(* Overlaps across gaps are small, so the two sums are close. *)
Theorem span_close x (chosen : pred 'I_n) leak : (forall j, chosen j = (d j == x)) -> 0 <= leak ->
  (forall i j, chosen i != chosen j -> n%:R * (n%:R * (n%:R * residual)) < leak * `|d j - mu i|) ->
  bounded (span_of Q chosen - span_of V chosen) (n%:R * skew + leak).
Proof.
move=> chosenE leak_ge0 far a b; have n_gt0 :
  0 < n%:R :> R by rewrite ltr0n (leq_ltn_trans _ (ltn_ord a)).
pose G : 'M[R]_n := diag_mx (\row_j (chosen j)%:R); pose M := V *m Q^T.
(* M nearly commutes with G, as it is small wherever it joins a chosen index to another. *)
have commutes : bounded (M *m G - G *m M) (leak / n%:R / n%:R).
  move=> i j; move: (overlap_small i j) (far i j); rewrite -/M mul_mx_diag mul_diag_mx.
  move: (M) => A; rewrite !mxE (mulrC _%:R (A i j)) -mulrBr normrM => overlap.
  have [->|differ /(_ isT) apart] := eqVneq (chosen i) (chosen j).
    by rewrite subrr normr0 mulr0 !divr_ge0 ?ler0n.
  have -> : `|(chosen j)%:R - (chosen i)%:R| = 1 :> R.
    by case: (chosen i) (chosen j) differ => [] [] //; rewrite ?subr0 ?sub0r ?normrN normr1.
  rewrite mulr1 !ler_pdivl_mulr // leNgt; apply: contraTN apart => /ltW large; rewrite -leNgt.
  apply: le_trans (ler_wpmul2r (normr_ge0 _) large) _.
  by rewrite (mulrC n%:R) mulrAC ler_pmul2r // (mulrC n%:R) mulrAC ler_pmul2r.
have [symmetric idempotent _] := span_projects chosenE.
have first := boundedM V_orthonormal (projector_bounded symmetric idempotent).
have second := boundedM (boundedT V_small) (boundedM commutes (orthonormal_bounded QQ)).
move: a b; rewrite -/(bounded _ _); move: (boundedD first second); congr bounded.
  rewrite mulmxBl mul1mx mulmxBl mulmxBr /M /span_of /composed -/G !mulmxA addrA subrK.
  by rewrite -(mulmxA _ Q^T Q) (mulmx1C QQ) mulmx1.
by field; rewrite gt_eqF.
Qed.
End Projectors.
