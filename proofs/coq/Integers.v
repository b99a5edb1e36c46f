(* What the checker's integer operations mean among the real numbers. *)
From Coq Require Import ZArith.
From mathcomp Require Import all_ssreflect all_algebra ssrZ zify ring.
From Refpca Require Import Python Records Checker Statement.
Set Implicit Arguments. Unset Strict Implicit.
Import Order.TTheory GRing.Theory Num.Theory.
Local Open Scope ring_scope.

Section Integers.
Variable R : rcfType.
Local Notation real := (real R).

(* `real` keeps each operation and each relation. *)
Lemma real_zero : real Z0 = 0. Proof. by []. Qed.
Lemma real_one : real (Zpos xH) = 1. Proof. by []. Qed.
Lemma real_add x y : real (Z.add x y) =
  real x + real y. Proof. by rewrite /Statement.real -!raddfD. Qed.
Lemma real_sub x y : real (Z.sub x y) =
  real x - real y. Proof. by rewrite /Statement.real -!raddfB. Qed.
Lemma real_opp x : real (Z.opp x) = - real x. Proof. by rewrite /Statement.real -!raddfN. Qed.
Lemma real_mul x y : real (Z.mul x y) =
  real x * real y. Proof. by rewrite /Statement.real -!rmorphM. Qed.

Lemma real_abs x : real (Z.abs x) = `|real x|.
Proof. by rewrite /Statement.real -intr_norm; congr (_%:~R); lia. Qed.

Lemma real_nat n : real (Z.of_nat n) = n%:R.
Proof. by rewrite /Statement.real (_ : int_of_Z _ = n) //; lia. Qed.

Lemma real_le x y : Z.leb x y = (real x <= real y).
Proof. by rewrite /Statement.real ler_int; lia. Qed.

Lemma real_lt x y : Z.ltb x y = (real x < real y).
Proof. by rewrite /Statement.real ltr_int; lia. Qed.

Lemma real_eq x y : Z.eqb x y = (real x == real y).
Proof. by rewrite /Statement.real eqr_int; lia. Qed.

Lemma real_power x n : real (power x n) = real x ^+ n.
Proof.
rewrite /power; elim: n => [//|n lower].
by rewrite Nat2Z.inj_succ Z.pow_succ_r ?real_mul ?lower ?exprS //; lia.
Qed.

(* Python holds the zone's reciprocal. *)
Lemma real_zone : real ZONE = (zone R)^-1.
Proof. by rewrite /ZONE real_power real_nat invrK. Qed.

(* The zone is positive. *)
Lemma zone_gt0 : 0 < zone R.
Proof. by rewrite invr_gt0 exprn_gt0 // ltr0n. Qed.

Definition as_reals := (real_add, real_sub, real_opp, real_mul, real_abs, real_nat, real_power,
  real_zone, real_zero, real_one).

(* Python's comprehensions, as sums and quantifiers over 'I_n, the numbers below n. *)
Lemma nth_tabulate T (default : T) n (f : nat -> T) (i : 'I_n) : nth default (tabulate n f) i = f i.
Proof. exact: nth_mkseq. Qed.

Lemma size_tabulate T n (f : nat -> T) : size (tabulate n f) = n.
Proof. exact: size_mkseq. Qed.

(* sum(...) is a sum. *)
Lemma real_summed n f : real (summed n f) = \sum_(i < n) real (f i).
Proof.
rewrite -(big_mkord xpredT (real \o f)) /index_iota subn0 /summed /tabulate /mkseq.
by elim: (iota 0 n) => [|i rest shorter]; rewrite ?big_nil // big_cons -shorter -real_add.
Qed.

(* all(...) holds at each position, given as a number or as a member of 'I_n. *)
Lemma every_below n f : every n f -> forall i, (i < n)%N -> f i.
Proof. by move/allP => holds i below; apply: holds; rewrite mem_iota. Qed.

Lemma everyP n (f : nat -> bool) : every n f -> forall i : 'I_n, f i.
Proof. by move=> holds i; apply: every_below holds _ _. Qed.

(* any(...) has a witness. *)
Lemma someP n (f : nat -> bool) : some n f -> exists i : 'I_n, f i.
Proof. by case/hasP => i; rewrite mem_iota => /= below holds; exists (Ordinal below). Qed.

(* len([... if ...]) is the size of a set. *)
Lemma how_manyE n (f : nat -> bool) : how_many n f = #|[pred i : 'I_n | f i]|.
Proof. by rewrite -sum1_card -(big_mkord f (fun=> 1%N)) /index_iota subn0 sum1_count. Qed.

(* max(...) bounds each term. *)
Lemma greatest_ge n (f : nat -> Z) (i : 'I_n) : real (f i) <= real (greatest n f).
Proof.
have : val i \in iota 0 n by rewrite mem_iota /= add0n.
rewrite -real_le /greatest /tabulate /mkseq; elim: (iota 0 n) => [//|j rest shorter] /=.
by case/predU1P => [->|/shorter]; lia.
Qed.

(* `largest` bounds every entry of a square table. *)
Lemma largest_ge n (f : nat -> nat -> Z) (i j : 'I_n) :
  `|real (f i j)| <= real (largest (tabulate n (fun i : nat => tabulate n (fun j : nat => f i j)))).
Proof.
rewrite /largest size_tabulate; apply: le_trans (greatest_ge _ i);
  apply: le_trans (greatest_ge _ j).
by rewrite !nth_tabulate real_abs.
Qed.

(* `above` is strictly above the quotient. *)
Lemma above_gt top bottom : 0 < real bottom -> real top < real (above top bottom) * real bottom.
Proof.
rewrite -real_mul -real_zero -!real_lt /above => positive.
by have := Z.mul_succ_div_gt top bottom; lia.
Qed.

(* An exact quotient is the real one. *)
Lemma divides_exactly part whole : 0 < real part -> divides part whole ->
  real (Z.div whole part) = real whole / real part.
Proof. by move=> positive; rewrite /divides real_eq real_mul => /eqP <-; rewrite mulfK ?gt_eqF. Qed.

(* Division by 2 tells the parity. *)
Lemma divides_even m : divides (Z.of_nat 2) m = Z.even m.
Proof.
rewrite /divides -[Z.of_nat 2]/(Zpos 2); have := Z.div_mod m (Zpos 2).
by rewrite Zmod_even; move: (Z.div _ _) => half; case: (Z.even m); lia.
Qed.

(* The integer root of a floor is the floor of the root. *)
Lemma isqrt_between top square : Z.ltb Z0 square ->
  let q := Z.sqrt (Z.div (Z.mul top top) square) in
  [&& Z.leb Z0 q, Z.leb (Z.mul (Z.mul q q) square) (Z.mul top top)
    & Z.leb (Z.mul top top) (Z.mul (Z.mul (Z.add q (Zpos xH)) (Z.add q (Zpos xH))) square)].
Proof.
move/Z.ltb_lt => positive; have := Z.mul_div_le (Z.mul top top) square positive.
have := Z.mul_succ_div_gt (Z.mul top top) square positive.
have := Z.sqrt_spec _ (Z.div_pos _ _ (Z.square_nonneg top) positive).
move: (Z.div _ _) => quotient; have := Z.sqrt_nonneg quotient.
by move: (Z.sqrt _) (Z.mul top top) => q t /= *; apply/and3P; split; nia.
Qed.

(* So `over_root` is right to within 1. *)
Lemma over_root_close top square : 0 < real square ->
  `|real top / Num.sqrt (real square) - real (over_root top square)| <= 1.
Proof.
move=> positive; rewrite /over_root; have := @isqrt_between top square;
  rewrite real_lt => /(_ positive).
move: (Z.sqrt _) => q /and3P []; rewrite !real_le !as_reals => q_ge0 lower upper.
set y := _ / _; have y_square : `|y| ^+ 2 = real top * real top / real square.
  by rewrite real_normK ?num_real // expr_div_n sqr_sqrtr ?ltW.
have : `| `|y| - real q| <= 1.
  rewrite ger0_norm ?subr_ge0 ?ler_subl_addl -ler_sqr ?nnegrE ?addr_ge0 // y_square.
    by rewrite ler_pdivr_mulr.
  by rewrite ler_pdivl_mulr.
have -> : Z.ltb top Z0 = (y < 0) by rewrite real_lt pmulr_llt0 // invr_gt0 sqrtr_gt0.
by case: (ltrP y 0) => [/ltr0_norm|/ger0_norm] ->; rewrite // real_opp -opprD normrN opprK.
Qed.

(* The checker clears denominators. These undo that, leaving an identity for `field`. *)
Lemma le_scaled (c a b x y : R) : 0 < c -> a <= b -> y - x = (b - a) / c -> x <= y.
Proof. by move=> positive; rewrite -subr_ge0 -(subr_ge0 x) => ? ->; rewrite divr_ge0 // ltW. Qed.

Lemma lt_scaled (c a b x y : R) : 0 < c -> a < b -> y - x = (b - a) / c -> x < y.
Proof. by move=> positive; rewrite -subr_gt0 -(subr_gt0 x) => ? ->; rewrite divr_gt0. Qed.

Lemma norm_scaled (c a e x y : R) : 0 < c -> `|a| <= e -> x = a / c -> y = e / c -> `|x| <= y.
Proof. by move=> positive ? -> ->; rewrite normrM normfV (gtr0_norm positive) ler_pmul2r ?invr_gt0.
  Qed.
End Integers.

(* An identity between fractions whose denominators are known to be positive. *)
Ltac fractions := field; rewrite ?pnatr_eq0 -?lt0n ?gt_eqF //.
