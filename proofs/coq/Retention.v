(* Kaiser's rule and the broken stick. *)
From Coq Require Import ZArith.
From mathcomp Require Import all_ssreflect all_algebra ssrZ ring.
From Refpca Require Import Python Records Checker Statement Integers Enclosures Ties.
Set Implicit Arguments. Unset Strict Implicit.
Import Order.TTheory GRing.Theory Num.Theory.
Local Open Scope ring_scope.

Section Retention.
Variables (R : rcfType) (p : nat) (m : Pencil) (h : Hint) (s : seq R) (Q : 'M[R]_p).
Hypotheses (given : setting m h s Q) (ties : proves_ties m h (whole_radius m h)).
Local Notation real := (real R).
Local Notation S := (matrix_of R p m).
Let p_size := sizeE given.
Let formed := well_formed given.
Let unit_gt0 := one_gt0 given.
Let common_gt0 := proj2 (units_gt0 R formed).

(* The checker holds the trace and the pieces of the stick as multiples of 1 / common. *)
Lemma traceE : real (summed p (fun i => Z.mul (nth Z0 (nth nil (Pencil_core m) i) i)
  (Z.div (Hint_common h) (nth Z0 (Pencil_divisors m) i)))) = common R h * \tr S.
Proof.
rewrite real_summed mulr_sumr; apply: eq_bigr => i _;
  have [positive exact] := divisors_fit R p_size formed i.
by rewrite real_mul exact mxE -expr2 sqr_sqrtr ?ltW // mulrCA.
Qed.

(* A piece of the stick, likewise. *)
Lemma stickE k : real (summed p (fun j =>
    if (k <= j)%N then Z.div (Hint_common h) (Z.add (Z.of_nat j) (Zpos xH)) else Z0))
  = common R h * \sum_(j < p | (k <= j)%N) j.+1%:R^-1.
Proof.
rewrite real_summed mulr_sumr [RHS]big_mkcond; apply: eq_bigr => j _.
by case: ifP; rewrite // (counts_fit R p_size formed).
Qed.

(* An interval that clears its bar, or stays under it, settles the comparison. *)
Theorem shows_keeps rule kept : shows_retained m h (whole_radius m h) rule kept ->
  keeps p s (bar S rule) kept.
Proof.
rewrite /shows_retained p_size; set bars := tabulate p (fun _ => Z.mul _ _);
  set unit := Z.mul (Z.mul _ _) _.
have barsE (k : 'I_p) : real (nth Z0 bars k) = bar S rule k * (one R h * real unit).
  have p_gt0 : (0 < p)%N := leq_ltn_trans (leq0n k) (ltn_ord k).
  rewrite !nth_tabulate !real_mul traceE real_nat /bar -/(one R h) -/(common R h).
  case: rule {bars} => [|rule] /=; move: (\tr S) => trace; first by rewrite -/(common R h);
    fractions.
  by rewrite stickE; move: (\sum_(j < p | _) _) => stick; fractions.
have scale_gt0 (k : 'I_p) : 0 < real unit.
  by rewrite !real_mul real_nat !mulr_gt0 // ltr0n (leq_ltn_trans _ (ltn_ord k)).
have ends (k : 'I_p) := eigenvalue_within given ties k.
clearbody bars unit; case/andP => /andP [within /every_below clear] stops;
  split=> // [k before|short].
  pose i := Ordinal (leq_trans before within); move: (clear i before) (ends i).
  rewrite (real_lt R) barsE nth_tabulate mulrA real_mul ltr_pmul2r ?(scale_gt0 i) // -ltr_pdivl_mulr
    //.
  by rewrite real_sub mulrBl ler_distl => /lt_le_trans above /andP [/above].
pose i := Ordinal short; move: stops (ends i); rewrite (ltn_eqF short) orFb -[kept]/(nat_of_ord i).
rewrite (real_le R) barsE nth_tabulate mulrA real_mul ler_pmul2r ?(scale_gt0 i) // -ler_pdivr_mulr
  //.
by rewrite real_add mulrDl ler_distl => below /andP [_ /le_trans]; apply.
Qed.
End Retention.
