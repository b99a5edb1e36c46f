(* Two facts that the symbolic proofs in proofs/ take as axioms, in the form that they use:
   vectors are columns here. *)
From mathcomp Require Import all_ssreflect all_algebra ring.
From Refpca Require Import Vectors Spectral.
Set Implicit Arguments. Unset Strict Implicit.
Import Order.TTheory GRing.Theory Num.Theory.
Local Open Scope ring_scope.

Section Axioms.
Variables (R : rcfType) (p : nat) (C : 'M[R]_p).
Hypothesis symmetric : C^T = C.

(* The spectral axiom. The eigenvalues exist, and may be taken in any order. *)
Theorem spectral_axiom : exists s : seq R, size s = p /\ forall t, perm_eq t s ->
  exists Q : 'M_p, let D := diag_mx (\row_i t`_i) in
  [/\ C *m Q = Q *m D, Q *m D *m Q^T = C, Q^T *m Q = 1%:M & Q *m Q^T = 1%:M].
Proof.
have [s [_ roots]] := spectrum_exists symmetric; have [length _] := spectral symmetric roots.
exists s; split=> // t reordered; rewrite -(perm_big _ reordered) in roots.
have [_ [Q [QQ ->]]] := spectral symmetric roots; exists Q^T; rewrite /= trmxK (mulmx1C QQ).
by split=> //; rewrite /composed -mulmxA QQ mulmx1.
Qed.

(* If 2tb + t^2 c is never positive, then b is 0. *)
Lemma no_slope (b c : R) : 0 <= b -> (forall t, t * (2%:R * b + t * c) <= 0) -> b = 0.
Proof.
rewrite le0r => /predU1P [//|b_gt0] /(_ (b / (`|c| + 1))).
have wide : 0 < `|c| + 1 by rewrite ltr_spaddr.
rewrite pmulr_rle0 ?divr_gt0 // leNgt => /negP [].
rewrite (_ : _ + _ = b * (`|c| + (`|c| - - c) + 2%:R) / (`|c| + 1)); last by field; rewrite gt_eqF.
by rewrite divr_gt0 // mulr_gt0 // ltr_spaddr ?ltr0n // addr_ge0 // subr_ge0 -normrN ler_norm.
Qed.

Section Rows.
Variables (k : nat) (V : 'M[R]_(k, p)) (a : 'rV[R]_p).
Hypotheses (VV : V *m V^T = 1%:M) (a_unit : dot a a = 1) (a_allowed : a *m V^T = 0).
Hypothesis a_best : forall x, dot x x = 1 -> x *m V^T = 0 -> dot (x *m C) x <= dot (a *m C) a.
Let lam := dot (a *m C) a.

(* The maximum over unit vectors bounds the Rayleigh quotient of every allowed vector. *)
Lemma rayleigh x : x *m V^T = 0 -> dot (x *m C) x <= lam * dot x x.
Proof.
have [->|] := eqVneq x 0; first by rewrite /dot !mul0mx mxE mulr0.
rewrite -dot_gt0 => positive allowed; pose c := (Num.sqrt (dot x x))^-1.
have square : c * c = (dot x x)^-1 by rewrite -expr2 exprVn sqr_sqrtr ?dot_ge0.
have := @a_best (c *: x); rewrite -!scalemxAl !dotZl !dotZr !mulrA square allowed scaler0.
by rewrite mulVf ?gt_eqF // mulrC ler_pdivr_mulr //; apply.
Qed.

(* Moving a along the allowed part g of its gradient would raise the quotient, unless g is 0. *)
Lemma stationary : a *m C - lam *: a - a *m C *m V^T *m V = 0.
Proof.
set g := LHS; have g_allowed : g *m V^T = 0.
  by rewrite !mulmxBl -scalemxAl a_allowed scaler0 subr0 -(mulmxA _ V) VV mulmx1 subrr.
have slope : dot g g = dot (a *m C) g - lam * dot a g.
  by rewrite {1}/g !dotBl dotZl (dotM _ g V) g_allowed {3}/dot trmx0 mulmx0 mxE subr0.
clearbody g; apply/eqP; rewrite -dot_eq0.
apply/eqP/(@no_slope _ (dot (g *m C) g - lam * dot g g)) => [|t].
  exact: dot_ge0.
have := @rayleigh (a + t *: g); rewrite !mulmxDl -!scalemxAl a_allowed g_allowed scaler0 addr0.
rewrite !dotDl !(dotDr a) !dotZl !dotZr (dotM g a) symmetric (dotC g a) (dotC g (a *m C)) a_unit
  -/lam.
by move/(_ erefl); rewrite -subr_le0 [X in 2%:R * X]slope; congr (_ <= 0); algebra.
Qed.
End Rows.

(* Lagrange's condition. If a maximises a'Ca among the unit vectors orthogonal to the orthonormal
   columns of V, of which there may be none, then the gradient of the Lagrangian vanishes. *)
Theorem lagrange_axiom k (V : 'M[R]_(p, k)) (a : 'cV_p) :
  let allowed (x : 'cV_p) := x^T *m x = 1%:M /\ V^T *m x = 0 in
  V^T *m V = 1%:M -> allowed a ->
  (forall x, allowed x -> (x^T *m C *m x) 0 0 <= (a^T *m C *m a) 0 0) ->
  exists lam mu, 2%:R *: ((C - lam%:M) *m a) - V *m mu = 0.
Proof.
move=> allowed VV [a_unit a_orthogonal] best; pose lam := dot (a^T *m C) a^T.
have /(congr1 trmx) : a^T *m C - lam *: a^T - a^T *m C *m V^T^T *m V^T = 0.
  apply: stationary => [|||x]; rewrite /dot ?trmxK //.
  - by rewrite a_unit mxE.
  - by rewrite -[V]trmxK -trmx_mul a_orthogonal trmx0.
  move=> x_unit x_orthogonal; rewrite -{1}[x]trmxK; apply: best; split.
    by rewrite trmxK [LHS]mx11_scalar x_unit.
  by rewrite -trmx_mul x_orthogonal trmx0.
rewrite !linearB linearZ /= !trmx_mul !trmxK symmetric trmx0 => vanishes.
exists lam, (2%:R *: (V^T *m (C *m a))).
by rewrite -scalemxAr -scalerBr mulmxBl mul_scalar_mx vanishes scaler0.
Qed.
End Axioms.

(* The spectral axiom, with the first k eigenvectors in V and the others in B. *)
Theorem spectral_axiom_split (R : rcfType) k m (C : 'M[R]_(k + m)) : C^T = C ->
  exists s : seq R, size s = (k + m)%N /\ forall t, perm_eq t s ->
  exists (V : 'M_(k + m, k)) (B : 'M_(k + m, m)),
  let first := diag_mx (lsubmx (\row_(i < k + m) t`_i)) in
  let rest := diag_mx (rsubmx (\row_(i < k + m) t`_i)) in
  [/\ V *m first *m V^T + B *m rest *m B^T = C, C *m V = V *m first /\ C *m B = B *m rest,
      V^T *m V = 1%:M /\ B^T *m B = 1%:M, V^T *m B = 0 & V *m V^T + B *m B^T = 1%:M].
Proof.
case/spectral_axiom => s [length whole]; exists s; split=> // t /whole [Q].
move: (\row_i t`_i) => d; rewrite -[Q]hsubmxK -{1}[d]hsubmxK diag_mx_row tr_row_mx /=.
move: (lsubmx Q) (rsubmx Q) => V B; rewrite mul_row_block !mulmx0 addr0 add0r.
rewrite mul_mx_row !mul_row_col mul_col_row {1}(scalar_mx_block k m).
by case=> /eq_row_mx eigen composes /eq_block_mx [VV VB _ BB] complete; exists V, B.
Qed.
