(* The theorem: what the checker accepts is right. Statement.v says what that means. *)
From Coq Require Import ZArith.
From mathcomp Require Import all_ssreflect all_algebra ssrZ ring.
From Refpca Require Import Python Records Checker Statement Integers Spectral Bounded Enclosures
  Ties Components Rounding Retention Tables.
Set Implicit Arguments. Unset Strict Implicit.
Import Order.TTheory GRing.Theory Num.Theory.
Local Open Scope ring_scope.

Section Parts.
Variables (R : rcfType) (p : nat) (m : Pencil) (h : Hint) (s : seq R) (Q : 'M[R]_p) (c : Claim).
Hypotheses (given : setting m h s Q) (ties : proves_ties m h (whole_radius m h)).
Local Notation real := (real R).
Local Notation S := (matrix_of R p m).
Let unit_gt0 := one_gt0 given.

(* An eigenvalue is 0 exactly when its centre is, if each interval about 0 has no width. *)
Lemma zero_iff (k : 'I_p) :
  Z.ltb (whole_radius m h) (Z.abs (centre h k)) || Z.eqb
    (width_of h (whole_radius m h) (centre h k)) Z0 ->
  (s`_k == 0) = (real (centre h k) == 0).
Proof.
case/orP => [|/Z.eqb_spec exact]; last first.
  move: (eigenvalue_within given ties k); rewrite exact mul0r normr_le0 subr_eq0 => /eqP ->.
  by rewrite mulf_eq0 invr_eq0 (gt_eqF unit_gt0) orbF.
rewrite (real_lt R) real_abs => far; have {far} : radius R m h < `|mu R h k|.
  by rewrite normrM normfV (gtr0_norm unit_gt0) ltr_pmul2r ?invr_gt0.
rewrite ltNge => far; apply/eqP/eqP => zero; case/negP: far.
  by move: (eigenvalue_near given k); rewrite zero sub0r normrN.
by rewrite /mu zero mul0r normr0 (radius_ge0 given k).
Qed.

(* An entry near enough to a trial vector's has the claimed digits. *)
Lemma entry_nearest (k j : 'I_p) (u : 'rV_p) :
  shows_component h (skew_of h) (whole_radius m h) c k ->
  bounded (u - row k (trial R p h)) (8%:R * p%:R *
    (real (whole_doubt m h (centre h k) k) / one R h)) ->
  nearest (zone R) (10%:R ^+ Claim_digits c * u 0 j) (nth Z0 (nth nil (Claim_components c) k) j).
Proof.
case/andP => _; rewrite (sizeE given) => /everyP/(_ j) rounds /(_ 0 j); rewrite !mxE => near.
rewrite -(mul1r (zone R)); apply: (rounds_to_nearest unit_gt0 rounds).
have lift_gt0 : 0 < 10%:R ^+ Claim_digits c :> R by rewrite exprn_gt0 ?ltr0n.
have scale_gt0 : 0 < (10%:R ^+ Claim_digits c * one R h)^-1 by rewrite invr_gt0 mulr_gt0.
rewrite -/(centre h k) -/(whole_doubt m h _ _); move: (whole_doubt _ _ _ _) near => doubt near.
apply: (norm_scaled scale_gt0 near); rewrite !as_reals -/(one R h);
  by move: (10%:R ^+ _) lift_gt0 (u 0 j) => lift ? x; fractions.
Qed.

(* Each of the checker's remaining conditions gives one part of the claim. *)
Lemma all_parts : accepts m h c -> right_for S s c.
Proof.
rewrite /accepts (sizeE given) -/(whole_radius m h);
  case/and3P => _ _ /andP [/and3P [values_fit axes_fit counts_fit]].
case/and3P => /every_below values /every_below axes /and4P
  [/every_below counts /everyP zeros /eqP rank /every_below rules].
split=> [k shown||k shown|k shown|rule /rules]; last exact: (shows_keeps given ties).
- exact: (shows_significant unit_gt0 (values k shown)
    (eigenvalue_within given ties (Ordinal (leq_trans shown values_fit)))).
- rewrite (S_composed given) rank_composed ?(Q_orthonormal given) // rank how_manyE.
  by apply: eq_card => k; rewrite !inE (zero_iff (zeros k)) (real_eq R).
- rewrite (eqP (counts k shown)) -(copiesE given ties (Ordinal (leq_trans shown counts_fit))) //.
  by rewrite take_oversize // (s_size given).
pose own := Ordinal (leq_trans shown axes_fit).
have [j earlier|P projects [eigen unit near]] := @component_near _ _ _ _ _ _ given ties own.
  by case/andP: (axes j (leq_ltn_trans earlier shown)).
by exists P => //; split=> // j; apply: (@entry_nearest own) near; apply: axes.
Qed.
End Parts.

(* For a symmetric matrix. *)
Theorem matrix_right (R : rcfType) (m : Pencil) (h : Hint) (c : Claim) :
  accepts m h c -> is_right (matrix_of R (size (Pencil_divisors m)) m) c.
Proof.
move=> accepted; case/and3P: (accepted) => /andP [formed apart] ties _.
have /andP [/andP [/eqP/esym p_size _] _] := formed; have symmetric := S_symmetric R p_size formed.
split=> [|s [sorted_s roots]]; first exact: spectrum_exists.
have [length [Q [QQ composes]]] := spectral symmetric roots.
exact: (all_parts (Build_setting p_size formed apart length sorted_s QQ composes) ties).
Qed.

(* From the cells to the digits. *)
Theorem table_right (R : rcfType) n p (X : 'M[R]_(n, p)) w ddof center scales t h c :
  spells X w ddof center t scales -> accepts_table t h c ->
  is_right (analysed X w ddof center scales) c.
Proof.
move=> spelled /(covariance_analysed spelled) [p_size /(matrix_right R) right <-].
by rewrite p_size in right.
Qed.

(* The intervals behind those digits. The reference computes its other numbers from these. *)
Theorem intervals_right (R : rcfType) p m h c s : size (Hint_centres h) = p -> accepts m h c ->
  let S := matrix_of R p m in spectrum S s -> forall k : 'I_p,
  `|s`_k - mu R h k| <= real R (width_of h (whole_radius m h) (centre h k)) / one R h /\
  ((k < size (Claim_components c))%N -> exists2 P, projects_on S s`_k P &
     bounded (component P (count_mem s`_k (take k s)) - row k (trial R p h))
             (8%:R * p%:R * (real R (whole_doubt m h (centre h k) k) / one R h))).
Proof.
move=> p_size /and5P [/andP [formed apart] ties _ _ /andP [/every_below axes _]] S [sorted_s roots]
  k.
have [length [Q [QQ composes]]] := spectral (S_symmetric R p_size formed) roots.
have given := Build_setting p_size formed apart length sorted_s QQ composes.
split=> [|shown]; first exact: (eigenvalue_within given ties).
have [j earlier|P projects [_ _ near]] := @component_near _ _ _ _ _ _ given ties k.
  by case/andP: (axes j (leq_ltn_trans earlier shown)).
by exists P.
Qed.
