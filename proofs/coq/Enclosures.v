(* Each eigenvalue is within the checker's radius of its centre. *)
From Coq Require Import ZArith.
From mathcomp Require Import all_ssreflect all_algebra ssrZ ring.
From Refpca Require Import Python Records Checker Statement Integers Spectral Bounded Weyl.
Set Implicit Arguments. Unset Strict Implicit.
Import Order.TTheory GRing.Theory Num.Theory.
Local Open Scope ring_scope.

(* The hint, as real numbers. *)
Section Hint.
Variables (R : rcfType) (p : nat) (m : Pencil) (h : Hint).
Definition one := real R (Hint_one h).
Definition common := real R (Hint_common h).
Definition divisor (j : nat) := real R (nth Z0 (Pencil_divisors m) j).
Definition centre (k : nat) := nth Z0 (Hint_centres h) k.
Definition mu (k : nat) := real R (centre k) / one.
Definition trial : 'M[R]_p := \matrix_(k, j) (real R (nth Z0 (nth nil (Hint_vectors h) k) j) / one).
Definition skew := real R (skew_of h) / one.
Definition whole_radius := radius_of m h (skew_of h).
Definition radius := real R whole_radius / one.

(* What all the later files assume: the first two checks, and the spectral theorem's output. *)
Record setting (s : seq R) (Q : 'M[R]_p) : Prop := {
  sizeE : size (Hint_centres h) = p;
  well_formed : is_well_formed m h;
  separated : is_separated h whole_radius;
  s_size : size s = p;
  s_sorted : sorted >=%R s;
  Q_orthonormal : Q *m Q^T = 1%:M;
  S_composed : matrix_of R p m = composed Q (fun j => s`_j)
}.
End Hint.

Section Formed.
Variables (R : rcfType) (p : nat) (m : Pencil) (h : Hint).
Hypotheses (p_size : size (Hint_centres h) = p) (formed : is_well_formed m h).
Local Notation real := (real R).
Local Notation one := (one R h).
Local Notation V := (trial R p h).
Local Notation S := (matrix_of R p m).

(* The parts of `is_well_formed`, one by one. *)
Lemma units_gt0 : 0 < one /\ 0 < common R h.
Proof. by case/andP: formed => /and3P [_]; rewrite !(real_lt R). Qed.

Let one_gt0 := proj1 units_gt0.

(* Each divisor is positive, and divides `common`. *)
Lemma divisors_fit (j : 'I_p) : 0 < divisor R m j /\
  real (Z.div (Hint_common h) (nth Z0 (Pencil_divisors m) j)) = common R h / divisor R m j.
Proof.
case/and3P: formed => _; rewrite p_size => /everyP/(_ j)/andP [];
  rewrite (real_lt R) => positive exact _.
by rewrite divides_exactly.
Qed.

(* So does each of 1 to p. *)
Lemma counts_fit (j : 'I_p) :
  real (Z.div (Hint_common h) (Z.add (Z.of_nat j) (Zpos xH))) = common R h / j.+1%:R.
Proof.
case/and4P: formed => _ _; rewrite p_size => /everyP/(_ j) exact _.
by rewrite divides_exactly // !as_reals -mulrSr // ltr0n.
Qed.

(* The matrix is symmetric. *)
Lemma S_symmetric : S^T = S.
Proof.
case/and5P: formed => _ _ _; rewrite p_size => /everyP symmetric _; apply/matrixP => i j.
by move: (everyP (symmetric i) j); rewrite !mxE (real_eq R) (mulrC (Num.sqrt _)) => /eqP ->.
Qed.

(* No entry of a trial vector exceeds 1. *)
Lemma V_small : bounded V 1.
Proof.
case/and5P: formed => _ _ _ _; rewrite p_size => /everyP small k j.
move: (everyP (small k) j); rewrite (real_le R) real_abs mxE => entry.
by apply: (norm_scaled one_gt0 entry); rewrite // divff ?gt_eqF.
Qed.

(* `skew_of` bounds V'V - I. *)
Lemma V_orthonormal : bounded (1%:M - V^T *m V) (skew R h).
Proof.
move=> i j; rewrite /skew /skew_of p_size; set excess := largest _.
have := largest_ge R _ i j : _ <= real excess; cbv beta.
move/le_trans/(_ (ltW (above_gt excess one_gt0)));
  rewrite !nth_tabulate real_sub real_summed distrC => entry.
apply: (norm_scaled (mulr_gt0 one_gt0 one_gt0) entry); last by rewrite -/one; fractions.
rewrite !mxE mulrBl mulr_suml; congr (_ - _).
  by rewrite -val_eqE /=; case: (_ == _); rewrite ?as_reals ?mul0r // divff // gt_eqF ?mulr_gt0.
by apply: eq_bigr => k _; rewrite !mxE real_mul mulf_div.
Qed.

(* The checker's fixed-point copy of S. *)
Definition fixed_point (i j : nat) := over_root
  (Z.mul (Hint_one h) (nth Z0 (nth nil (Pencil_core m) i) j))
  (Z.mul (nth Z0 (Pencil_divisors m) i) (nth Z0 (Pencil_divisors m) j)).
Let T : 'M[R]_p := \matrix_(i, j) (real (fixed_point i j) / one).

(* The copy is right to one unit. *)
Lemma fixed_point_close : bounded (S - T) one^-1.
Proof.
move=> i j; have [i_gt0 _] := divisors_fit i; have [j_gt0 _] := divisors_fit j.
have := mulr_gt0 i_gt0 j_gt0; rewrite -real_mul
  => /(over_root_close (Z.mul (Hint_one h) (nth Z0 (nth nil (Pencil_core m) i) j))).
move/(norm_scaled one_gt0); apply; rewrite ?div1r // !mxE mulrBl !real_mul sqrtrM ?ltW //.
by congr (_ - _); rewrite -(mulrA one) (mulrC one) mulfK ?gt_eqF.
Qed.

(* `radius_of` is at least the bound that Weyl's inequality needs. *)
Lemma radius_suffices : exists residual size, [/\
  bounded (V *m S - diag_mx (\row_k mu R h k) *m V) residual,
  forall k : 'I_p, bounded (S - (mu R h k)%:M) size &
  p%:R * (p%:R * (skew R h * size + residual)) <= radius R m h].
Proof.
rewrite /radius /whole_radius /radius_of p_size.
set entries := largest _; set reach := greatest _ _; set misfit := largest _.
exists (p%:R * (1 * one^-1) + real misfit / (one * one)),
  (one^-1 + real entries / one + real reach / one); split.
- rewrite -[S](subrK T) mulmxDr -addrA;
    apply: boundedD (boundedM V_small fixed_point_close) _ => k j.
  have := largest_ge R _ k j : _ <= real misfit; cbv beta.
  rewrite !nth_tabulate real_sub real_summed => /(norm_scaled (mulr_gt0 one_gt0 one_gt0));
    apply=> //.
  rewrite mul_diag_mx !mxE mulrBl mulr_suml real_mul mulf_div; congr (_ - _).
  by apply: eq_bigr => i _; rewrite !mxE !nth_tabulate real_mul mulf_div.
- move=> k; rewrite -[S](subrK T); apply: boundedD (boundedD fixed_point_close _) (boundedN _)
    => i j.
    by rewrite mxE; apply: (norm_scaled one_gt0 (largest_ge R fixed_point i j)).
  have : `|mu R h k| <= real reach / one.
    by apply: (@norm_scaled _ one (real (centre h k)) (real reach));
      rewrite // -real_abs (greatest_ge R _ k).
  by apply: le_trans; rewrite mxE; case: (i == j); rewrite ?normr0.
set total := Z.add _ _; have := ler_wpmul2l (mulr_ge0 (ler0n R p) (ler0n R p))
  (ltW (above_gt total one_gt0)).
move/(le_scaled (mulr_gt0 one_gt0 one_gt0)); apply; rewrite !real_mul;
  move: (above _ _) => rounded_up.
by rewrite /total /skew !as_reals -/one; fractions.
Qed.
End Formed.

Section Enclosures.
Variables (R : rcfType) (p : nat) (m : Pencil) (h : Hint) (s : seq R) (Q : 'M[R]_p).
Hypothesis given : setting m h s Q.
Local Notation mu := (mu R h).
Local Notation radius := (radius R m h).
Let p_size := sizeE given.
Let formed := well_formed given.

(* The unit is positive. *)
Lemma one_gt0 : 0 < one R h.
Proof. by case: (units_gt0 R formed). Qed.

(* The residuals use up at most a part 1 / p^2 of the radius. *)
Lemma residual_within (k : 'I_p) : exists2 residual,
  bounded (trial R p h *m matrix_of R p m - diag_mx (\row_k mu k) *m trial R p h) residual &
  0 <= p%:R * (p%:R * residual) <= radius.
Proof.
have [residual [size [small sized enough]]] := radius_suffices R p_size formed.
have ge0 (A : 'M[R]_p) e (bound : bounded A e) := le_trans (normr_ge0 _) (bound k k).
exists residual; rewrite // !mulr_ge0 ?ler0n ?(ge0 _ _ small) //=; apply: le_trans enough.
by rewrite !ler_wpmul2l ?ler0n // ler_addr mulr_ge0 ?(ge0 _ _ (sized k))
  ?(ge0 _ _ (V_orthonormal R p_size formed)).
Qed.

(* So the radius is not negative. *)
Lemma radius_ge0 (k : 'I_p) : 0 <= radius.
Proof. by have [residual _ /andP []] := residual_within k; apply: le_trans. Qed.

(* Centres descend, and those that differ are more than two radii apart. *)
Lemma centres_step (i j : 'I_p) : (i < j)%N ->
  centre h i = centre h j \/ radius + radius < mu i - mu j.
Proof.
move: (separated given); rewrite /is_separated p_size
  => /everyP/(_ j)/every_below steps /steps /orP [].
  by move/Z.eqb_spec; left.
rewrite (real_lt R) real_mul real_sub real_nat => /(lt_scaled one_gt0) far; right; apply: far.
by have := one_gt0; rewrite /Enclosures.mu /Enclosures.radius /centre => ?; fractions.
Qed.

(* The centres are in order. *)
Lemma centres_descend (i j : 'I_p) : (i <= j)%N -> mu j <= mu i.
Proof.
rewrite leq_eqVlt => /predU1P [->//|/centres_step [same|/ltW far]];
  first by rewrite /Enclosures.mu same.
by rewrite -subr_ge0 (le_trans _ far) // addr_ge0 // (radius_ge0 i).
Qed.

(* Different centres are far apart, in either order. *)
Lemma centres_apart (i j : 'I_p) : centre h i != centre h j -> radius + radius < `|mu i - mu j|.
Proof.
move/eqP => different; case: (ltngtP i j) => [||same]; last by rewrite same in different.
  by case/centres_step => // /lt_le_trans; apply; apply: ler_norm.
by case/centres_step => [/esym //|/lt_le_trans]; apply; rewrite distrC ler_norm.
Qed.

(* So no number is within the radius of two different centres. *)
Lemma same_centre (i j : 'I_p) x : `|x - mu i| <= radius -> `|x - mu j| <= radius ->
  centre h i = centre h j.
Proof.
rewrite distrC => near_i near_j; apply/eqP; apply: contraT => /centres_apart.
by rewrite ltNge (le_trans (ler_dist_add x _ _)) // ler_add.
Qed.

(* Weyl's inequality, with the checker's bounds. *)
Theorem eigenvalue_near (k : 'I_p) : `|s`_k - mu k| <= radius.
Proof.
have [residual [size [small sized enough]]] := radius_suffices R p_size formed.
rewrite (S_composed given) in small sized; apply: le_trans enough.
apply: (weyl (Q_orthonormal given) _ centres_descend (V_small R p_size formed)
  (V_orthonormal R p_size formed) small (sized k)).
by move=> i j; apply: (sorted_leq_nth (@ge_trans _ R) (@lexx _ R) 0 (s_sorted given));
  rewrite inE (s_size given).
Qed.
End Enclosures.
