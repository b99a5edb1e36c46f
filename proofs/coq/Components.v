(* Each vector that the checker passes is near the component that the rule picks. *)
From Coq Require Import ZArith.
From mathcomp Require Import all_ssreflect all_algebra ssrZ ring.
From Refpca Require Import Python Records Checker Statement Integers Spectral Bounded Projectors
  Axes Enclosures Ties.
Set Implicit Arguments. Unset Strict Implicit.
Import Order.TTheory GRing.Theory Num.Theory.
Local Open Scope ring_scope.

Section Components.
Variables (R : rcfType) (p : nat) (m : Pencil) (h : Hint) (s : seq R) (Q : 'M[R]_p).
Hypotheses (given : setting m h s Q) (ties : proves_ties m h (whole_radius m h)).
Local Notation real := (real R).
Local Notation one := (one R h).
Local Notation V := (trial R p h).
Local Notation S := (matrix_of R p m).
Let p_size := sizeE given.
Let formed := well_formed given.
Let unit_gt0 := one_gt0 given.
Let square_gt0 := mulr_gt0 unit_gt0 unit_gt0.

Definition whole_doubt c start := doubt_of h (skew_of h) (whole_radius m h) c start.

(* From here on, one eigenspace: that of eigenvalue `own`. *)
Variable own : 'I_p.
Let c := centre h own.
Let chosen (j : 'I_p) := centre h j == c.
Let P := span_of Q chosen.
Let rest (start : nat) := span_of V (fun j => (start <= j)%N && chosen j).
Let doubt start := real (whole_doubt c start) / one.

(* Choosing by the centre is choosing by the eigenvalue. *)
Lemma chosenE j : chosen j = (s`_j == s`_own).
Proof. by rewrite (same_eigenvalue given ties). Qed.

(* So P is the projector onto this eigenspace. *)
Lemma P_projects : projects_on S s`_own P.
Proof. by rewrite (S_composed given); apply: (span_projects (Q_orthonormal given) chosenE). Qed.

(* `remainder` is the sum of v'v over the vectors still to come. *)
Lemma restE start (i j : 'I_p) : rest start i j = real (remainder h c start i j) / (one * one).
Proof.
rewrite span_ofE /remainder p_size real_summed mulr_suml big_mkcond; apply: eq_bigr => k _.
by rewrite -[Z.eqb _ _]/(chosen k); case: ifP; rewrite ?mul0r // !mxE real_mul mulf_div.
Qed.

(* Each term of `doubt_of` covers what can leak across one gap. *)
Let leak_across (k : nat) := above (Z.mul (Z.mul (Z.of_nat p) (whole_radius m h)) (Hint_one h))
  (Z.sub (Z.abs (Z.sub (centre h k) c)) (whole_radius m h)).

(* That term is not negative, and times the gap it exceeds p radii. *)
Lemma leak_covers (k : 'I_p) : ~~ chosen k ->
  0 <= real (leak_across k) / one /\
  p%:R * radius R m h < real (leak_across k) / one * (`|mu R h k - mu R h own| - radius R m h).
Proof.
move/(centres_apart given) => apart; have r_ge0 := radius_ge0 given k.
have gap : 0 < `|mu R h k - mu R h own| - radius R m h by rewrite subr_gt0 (le_lt_trans _ apart)
  ?ler_addl.
have gapE : `|mu R h k - mu R h own| - radius R m h =
  real (Z.sub (Z.abs (Z.sub (centre h k) c)) (whole_radius m h)) / one.
  by rewrite real_sub real_abs real_sub -mulrBl normrM normfV (gtr0_norm unit_gt0) -mulrBl.
suff covers : p%:R * radius R m h < real (leak_across k) / one *
  (`|mu R h k - mu R h own| - radius R m h).
  by split=> //; rewrite -(pmulr_lge0 _ gap); apply: le_trans (ltW covers);
    apply: mulr_ge0 (ler0n _ _) r_ge0.
rewrite gapE pmulr_lgt0 ?invr_gt0 // in gap; rewrite gapE.
apply: (lt_scaled square_gt0 (above_gt (Z.mul (Z.mul (Z.of_nat p) (whole_radius m h)) (Hint_one h))
  gap)).
rewrite -/(leak_across k) 2!real_mul real_nat /radius -/one.
by move: (real (leak_across k)) (real (Z.sub _ _)) (real (whole_radius m h)) => l g r; fractions.
Qed.

(* Before any axis is taken, the doubt is the skew's part and the leaks. *)
Lemma doubt0 : doubt 0 = p%:R * skew R h + \sum_(k | ~~ chosen k) real (leak_across k) / one.
Proof.
rewrite /doubt /whole_doubt /doubt_of p_size real_mul real_power expr0 mulr1 real_add real_mul
  real_nat real_summed.
rewrite mulrDl -mulrA mulr_suml [in RHS]big_mkcond; congr (_ + _); apply: eq_bigr => k _.
by rewrite nth_tabulate -[Z.eqb _ _]/(chosen k); case: (chosen k); rewrite /= ?mul0r.
Qed.

(* At the start, the projector is within the doubt of the whole sum. *)
Lemma start_close : bounded (P - rest 0) (doubt 0).
Proof.
have [residual small /andP [_ within]] := residual_within given own;
  rewrite (S_composed given) in small.
rewrite doubt0; set leak := \sum_(k | _) _.
have term_ge0 k (other : ~~ chosen k) := proj1 (leak_covers other).
apply: (span_close (Q_orthonormal given) (V_small R p_size formed) (V_orthonormal R p_size formed)
  small chosenE).
  exact: sumr_ge0.
have across k x : ~~ chosen k -> `|mu R h k - mu R h own| <= x + radius R m h -> 0 <= x ->
    p%:R * (p%:R * (p%:R * residual)) < leak * x.
  move=> other far x_ge0; apply: le_lt_trans (ler_wpmul2l (ler0n R p) within) _.
  apply: lt_le_trans (proj2 (leak_covers other)) _; rewrite -ler_subl_addr in far.
  apply: le_trans (ler_wpmul2l (term_ge0 k other) far) _;
    rewrite ler_wpmul2r // /leak (bigD1 k) //= ler_addl.
  by apply: sumr_ge0 => j /andP [/term_ge0].
have ownE k : chosen k -> mu R h own = mu R h k by rewrite /mu => /eqP ->.
move=> i j; have near := eigenvalue_near given j.
case chosen_i: (chosen i); case chosen_j: (chosen j) => // _.
  apply: (across j); rewrite ?chosen_j // (ownE i) // (le_trans (ler_dist_add s`_j _ _)) //.
  by rewrite addrC ler_add2l distrC.
apply: (across i); rewrite ?chosen_i // (ownE j) // (le_trans (ler_dist_add s`_j _ _)) //.
by rewrite distrC ler_add2l.
Qed.

(* `is_canonical`, in real numbers. *)
Lemma canonical_passes (k : 'I_p) : chosen k -> is_canonical h (whole_doubt c k) k ->
  exists j, passes (rest k) (row k V) (doubt k) j.
Proof.
move=> /eqP same; rewrite /is_canonical /is_first_longest size_tabulate p_size -/(centre h k) same.
case/someP => j /and3P [/and3P [positive large length] /andP [/everyP long /every_below short]
  /everyP fits].
have zone_pos := zone_gt0 R; have scale_gt0 := divr_gt0 square_gt0 zone_pos.
exists j; split=> [|||i|i /short /someP [longer]|i]; rewrite ?restE /doubt ?mxE.
- by rewrite divr_gt0 // -(real_zero R) -real_lt.
- move: large; rewrite (real_le R) !as_reals -/one => /(le_scaled square_gt0); apply; by fractions.
- move: length; rewrite (real_lt R) nth_tabulate real_mul -/one => /(lt_scaled square_gt0); apply;
    by fractions.
- move: (long i); rewrite (real_lt R) !nth_tabulate !as_reals -/one => /(lt_scaled scale_gt0);
    apply.
  by move: (zone R) zone_pos => z ?; fractions.
- rewrite (real_lt R) !nth_tabulate !as_reals -/one => /(lt_scaled scale_gt0) less; exists longer.
  by rewrite restE; apply: less; move: (zone R) zone_pos => z ?; fractions.
move: (fits i); rewrite (real_le R) !as_reals -/one => /(norm_scaled square_gt0); apply;
  by fractions.
Qed.

(* Passing vector k changes the count, the doubt and the sum only if it is in this eigenspace. *)
Lemma copies_next (k : 'I_p) : copies h c k.+1 = (chosen k + copies h c k)%N.
Proof. by rewrite /copies /how_many -addn1 iotaD count_cat /= addn0 addnC. Qed.

(* Each axis that is taken multiplies the doubt by 16 p + 1. *)
Lemma doubt_next (k : 'I_p) : doubt k.+1 = (16%:R * p%:R + 1) ^+ chosen k * doubt k.
Proof.
rewrite /doubt /whole_doubt /doubt_of p_size copies_next !real_mul !real_power exprD.
have -> : real (Z.add (Z.mul (Z.of_nat 16) (Z.of_nat p)) (Zpos xH)) = 16%:R * p%:R + 1.
  by rewrite real_add real_mul !real_nat.
by rewrite mulrCA -[LHS]mulrA.
Qed.

(* And it takes its own v'v out of the sum. *)
Lemma rest_next (k : 'I_p) : rest k.+1 = rest k - if chosen k then (row k V)^T *m row k V else 0.
Proof.
apply/matrixP => i j; apply/eqP; rewrite [X in _ == X]mxE [X in _ == _ + X]mxE eq_sym subr_eq
  !span_ofE; apply/eqP.
rewrite (bigID (pred1 k)) /= addrC; congr (_ + _).
  by apply: eq_bigl => l; rewrite ltn_neqAle andbC andbA eq_sym.
case: ifP => belongs; last by rewrite mxE big1 // => l /andP [+ /eqP same];
  rewrite same belongs andbF.
rewrite (big_pred1 k) => [|l /=]; last by case: eqP => [->|]; rewrite ?leqnn ?belongs ?andbF.
by move: V => A; rewrite mxE big_ord1 !mxE.
Qed.

(* No entry of a trial vector exceeds 1. *)
Lemma row_small (k : 'I_p) : bounded (row k V) 1.
Proof. by move=> i j; rewrite mxE; apply: (V_small R p_size formed). Qed.

Hypothesis canonical : forall k : 'I_p, (k <= own)%N ->
  is_canonical h (whole_doubt (centre h k) k) k.

(* By induction, what is left of the projector stays within the doubt of what is left of the sum. *)
Lemma stays_close stop : (stop <= own)%N -> let left := iter (copies h c stop) (@deflated R p) P in
  projects_into S s`_own left /\ bounded (left - rest stop) (doubt stop).
Proof.
elim: stop => [_|stop earlier before]; first by split;
  [apply/projects_on_into/P_projects | apply: start_close].
pose k := Ordinal (ltn_trans before (ltn_ord own)); have [into close] := earlier (ltnW before).
rewrite -[stop]/(val k) copies_next doubt_next rest_next; case: ifP => belongs;
  last by rewrite mul1r subr0.
have := @canonical k (ltnW before); rewrite (eqP belongs) => /(canonical_passes belongs) [j passed];
  split.
  exact: (deflated_into into (pivot_first close passed) (pivot_length close passed)).
exact: (deflated_close into close (row_small k) passed).
Qed.

(* The rule gives a unit eigenvector, within 8 p doubt of the trial vector. *)
Theorem component_near : exists2 P, projects_on S s`_own P &
  let u := component P (count_mem s`_own (take own s)) in
  [/\ u *m S = s`_own *: u, u *m u^T = 1%:M &
      bounded (u - row own V) (8%:R * p%:R * (real (whole_doubt (centre h own) own) / one))].
Proof.
exists P; first exact: P_projects.
rewrite (copiesE given ties) ?(ltnW (ltn_ord own)) //; have [into close] := stays_close (leqnn own).
have [j passed] := canonical_passes (eqxx c) (canonical (leqnn own)).
have first := pivot_first close passed; split.
- exact: (axis_eigen into first).
- exact: (axis_unit into first (pivot_length close passed)).
exact: (axis_close into close (row_small own) passed).
Qed.
End Components.
