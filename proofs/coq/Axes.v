(* One step of the rule of the longest column, followed from an approximate projector. *)
From mathcomp Require Import all_ssreflect all_algebra ring.
From Refpca Require Import Statement Vectors Bounded.
Set Implicit Arguments. Unset Strict Implicit.
Import Order.TTheory GRing.Theory Num.Theory.
Local Open Scope ring_scope.

Section Axes.
Variables (R : rcfType) (n : nat) (S : 'M[R]_n) (x : R).
Implicit Types P W : 'M[R]_n.

(* P is an orthogonal projector onto some part of the eigenspace of x. *)
Definition projects_into P := [/\ P^T = P, P *m P = P & P *m S = x *: P].

(* The projector onto the whole eigenspace is one of these. *)
Lemma projects_on_into P : projects_on S x P -> projects_into P.
Proof.
case=> symmetric idempotent fixes; split=> //; apply/row_matrixP => i.
by rewrite row_mul linearZ; apply/fixes; rewrite -row_mul idempotent.
Qed.

(* There is only one first long column. *)
Lemma axisE P j : is_first_long P j -> axis P = (Num.sqrt (P j j))^-1 *: row j P.
Proof.
move=> first; rewrite /axis; case: pickP => [i|/(_ j)]; last by rewrite first.
case/andP: first => j_long /forallP before_j /andP [i_long /forallP before_i].
move: (before_j i) (before_i j); rewrite i_long j_long !implybF -!leqNgt => ji ij.
by have -> : i = j by apply/val_inj/eqP; rewrite eqn_leq ij.
Qed.

Section Column.
Variables (P : 'M[R]_n) (j : 'I_n).
Hypotheses (into : projects_into P) (first : is_first_long P j) (positive : 0 < P j j).

(* The axis u has u_i u_j = P_ij and u_j > 0, which determines it. *)
Lemma axis_entries i : axis P 0 i * axis P 0 j = P i j.
Proof.
have [symmetric _ _] := into; rewrite (axisE first) !mxE mulrACA -expr2 exprVn sqr_sqrtr ?ltW //.
by rewrite mulrCA mulVf ?gt_eqF // mulr1 -[in LHS]symmetric mxE.
Qed.

(* Its entry at the pivot is positive. *)
Lemma axis_positive : 0 < axis P 0 j.
Proof. by rewrite (axisE first) !mxE mulr_gt0 // invr_gt0 sqrtr_gt0. Qed.

(* P fixes it. *)
Lemma axis_fixed : axis P *m P = axis P.
Proof. by have [_ idempotent _] := into; rewrite (axisE first) -scalemxAl -row_mul idempotent. Qed.

(* It is an eigenvector. *)
Lemma axis_eigen : axis P *m S = x *: axis P.
Proof. by have [_ _ eigen] := into; rewrite -axis_fixed -mulmxA eigen scalemxAr. Qed.

(* It has length 1. *)
Lemma axis_unit : axis P *m (axis P)^T = 1%:M.
Proof.
have [symmetric idempotent _] := into; apply/matrixP => a b; rewrite !ord1 [RHS]mxE /=.
apply: (mulIf (lt0r_neq0 positive)); rewrite mul1r -[in RHS]idempotent -axis_entries.
rewrite mxE mulr_suml [RHS]mxE; apply: eq_bigr => i _.
by rewrite -[in P j i]symmetric ![_^T _ _]mxE -!axis_entries; algebra.
Qed.

(* Taking it out leaves a projector into the same eigenspace. *)
Lemma deflated_into : projects_into (deflated P).
Proof.
have [symmetric idempotent eigen] := into; rewrite /deflated; split.
- by rewrite linearB /= trmx_mul trmxK symmetric.
- have fixedT : P *m (axis P)^T = (axis P)^T by rewrite -[in RHS]axis_fixed trmx_mul symmetric.
  rewrite mulmxBl !mulmxBr idempotent mulmxA fixedT -!mulmxA axis_fixed.
  by rewrite (mulmxA (axis P)) axis_unit mul1mx subrr subr0.
by rewrite mulmxBl eigen -mulmxA axis_eigen -scalemxAr scalerBr.
Qed.
End Column.

(* Numbers that nearly satisfy u_i u_j = P_ij are near the axis, unless the pivot v_j is tiny. *)
Lemma column_close (ui uj vi vj e : R) : `|ui| <= 1 -> 0 < uj -> 0 < vj <= 1 ->
  `|uj * uj - vj * vj| <= e -> `|ui * uj - vi * vj| <= e -> `|ui - vi| * (vj * vj) <= e + e.
Proof.
move=> ui_small uj_gt0 /andP [vj_gt0 vj_small] pivot entry; have vj_ge0 := ltW vj_gt0.
have pivot_close : `|(uj - vj) * vj| <= e.
  apply: le_trans pivot; rewrite -!expr2 subr_sqr !normrM ler_wpmul2l //.
  by rewrite !gtr0_norm ?(addr_gt0 uj_gt0) // ler_addr ltW.
rewrite -[vj * vj]ger0_norm ?mulr_ge0 // -normrM.
rewrite (_ : (ui - vi) * _ = vj * (ui * uj - vi * vj) - ui * ((uj - vj) * vj)); last by algebra.
apply: le_trans (ler_norm_sub _ _) _; rewrite -[e]mul1r normrM (normrM ui).
by rewrite ler_add // ler_pmul // ger0_norm.
Qed.

(* What the checker establishes of a trial vector v, given W within `doubt` of the projector. *)
Record passes W (v : 'rV[R]_n) (doubt : R) (j : 'I_n) : Prop := {
  pivot_positive : 0 < v 0 j;
  pivot_large : 1 <= 2%:R * n%:R * (v 0 j * v 0 j);
  length_positive : doubt < W j j;
  pivot_long : forall i, (1 - zone R) * (W i i + doubt) < W j j - doubt;
  earlier_short : forall i : 'I_n, (i < j)%N ->
    exists m, W i i + doubt < (1 - zone R) * (W m m - doubt);
  column_fits : forall i, `|W i j - v 0 i * v 0 j| <= doubt
}.

(* The zone is below 1, so shrinking a length by it keeps the order of lengths. *)
Lemma zone_le1 : 0 <= 1 - zone R.
Proof. by rewrite subr_ge0 invf_le1 ?exprn_gt0 ?ltr0n // exprn_ege1 // ler1n. Qed.

Section Step.
Variables (P W : 'M[R]_n) (v : 'rV[R]_n) (doubt : R) (j : 'I_n).
Hypotheses (into : projects_into P) (close : bounded (P - W) doubt).
Hypotheses (v_small : bounded v 1) (passed : passes W v doubt j).

(* Each entry of the projector lies in an interval about W's. *)
Lemma between i k : W i k - doubt <= P i k <= W i k + doubt.
Proof. by move: (close i k); rewrite !mxE ler_distl. Qed.

(* The checker's pivot is the true one. *)
Lemma pivot_first : is_first_long P j.
Proof.
have lower i := proj1 (andP (between i i)); have upper i := proj2 (andP (between i i)).
apply/andP; split; apply/forallP => i.
  apply: le_trans (ler_wpmul2l zone_le1 (upper i)) _.
  exact: le_trans (ltW (pivot_long passed i)) (lower j).
apply/implyP => /(earlier_short passed) [m longer]; rewrite negb_forall; apply/existsP; exists m.
rewrite -ltNge; apply: le_lt_trans (upper i) (lt_le_trans longer _).
exact: (ler_wpmul2l zone_le1 (lower m)).
Qed.

(* The pivot's column is not 0. *)
Lemma pivot_length : 0 < P j j.
Proof.
by case/andP: (between j j) => lower _;
  rewrite (lt_le_trans _ lower) // subr_gt0 (length_positive passed).
Qed.

(* A unit vector has no entry above 1. *)
Lemma axis_bounded : bounded (axis P) 1.
Proof. exact/orthonormal_bounded/(axis_unit into pivot_first pivot_length). Qed.

(* So the trial vector is near the true axis. *)
Theorem axis_close : bounded (axis P - v) (8%:R * n%:R * doubt).
Proof.
have fits i : `|axis P 0 i * axis P 0 j - v 0 i * v 0 j| <= doubt + doubt.
  rewrite (axis_entries into pivot_first pivot_length);
    apply: le_trans (ler_dist_add (W i j) _ _) _.
  by rewrite ler_add ?(column_fits passed) // ler_distl between.
have pivot : 0 < v 0 j <= 1 by rewrite (pivot_positive passed) (le_trans (ler_norm _)).
move=> a i; rewrite ord1 mxE [(- v) _ _]mxE.
have := column_close (axis_bounded 0 i) (axis_positive pivot_first pivot_length) pivot (fits j)
  (fits i).
move/(ler_wpmul2l (mulr_ge0 (ler0n R 2) (ler0n R n))); rewrite mulrCA.
move/(le_trans (ler_pemulr (normr_ge0 _) (pivot_large passed))).
by congr (_ <= _); algebra.
Qed.

(* And what is left of the projector is near what is left of its approximation. *)
Theorem deflated_close : bounded (deflated P - (W - v^T *m v)) ((16%:R * n%:R + 1) * doubt).
Proof.
have left_term := boundedM (boundedT axis_close) axis_bounded.
have right_term := boundedM (boundedT v_small) axis_close.
move: (boundedD close (boundedN (boundedD left_term right_term))); congr bounded; last by algebra.
rewrite linearB /= mulmxBl mulmxBr [X in _ - X]addrA subrK /deflated.
by move: (_ *m axis P) (_ *m v) => A B; apply/matrixP => a b; rewrite !mxE; algebra.
Qed.
End Step.
End Axes.
