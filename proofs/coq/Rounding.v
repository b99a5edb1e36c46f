(* From an interval around a number to its printed digits. *)
From Coq Require Import ZArith.
From mathcomp Require Import all_ssreflect all_algebra ssrZ ring.
From Refpca Require Import Python Records Checker Statement Integers.
Set Implicit Arguments. Unset Strict Implicit.
Import Order.TTheory GRing.Theory Num.Theory.
Local Open Scope ring_scope.

Section Rounding.
Variable R : rcfType.
Local Notation real := (real R).

(* If the whole interval rounds to m, so does any number in it. *)
Lemma rounds_to_nearest centre width unit m z y :
  0 < real unit -> rounds_to centre width unit m z ->
  `|y * real unit - real centre| <= real width -> nearest (real z * zone R) y m.
Proof.
move=> unit_gt0; rewrite /rounds_to /nearest divides_even => rounds inside.
have reach : `|y - real m| <= (`|real centre - real m * real unit| + real width) / real unit.
  rewrite ler_pdivl_mulr // -[X in _ * X](gtr0_norm unit_gt0) -normrM mulrBl.
  by rewrite (le_trans (ler_dist_add (real centre) _ _)) // addrC ler_add2l.
have zone_pos := zone_gt0 R; have scale_gt0 :
  0 < 2%:R * real unit / zone R by rewrite divr_gt0 // mulr_gt0 ?ltr0n.
case: (Z.even m) rounds; rewrite ?(real_le R) ?(real_lt R) !as_reals => rounds.
  apply: le_trans reach (le_scaled scale_gt0 rounds _).
  by move: (zone R) zone_pos `|_| => w ? distance; fractions.
apply: le_lt_trans reach (lt_scaled scale_gt0 rounds _).
by move: (zone R) zone_pos `|_| => w ? distance; fractions.
Qed.

(* The checker multiplies one side or the other, to stay among the integers. *)
Lemma power_of_ten e : 10%:R ^ int_of_Z e =
  (if Z.ltb e Z0 then 1 else 10%:R ^+ Z.abs_nat e) /
    (if Z.ltb e Z0 then 10%:R ^+ Z.abs_nat e else 1) :> R.
Proof.
case: e => [|q|q] /=; rewrite ?divr1 ?div1r // /exprz prednK //.
exact/ssrnat.ltP/Pos2Nat.is_pos.
Qed.

(* Any number in the eigenvalue's interval has the claimed significant digits. *)
Theorem shows_significant h radius c k x : 0 < real (Hint_one h) -> shows_eigenvalue h radius c k ->
  let centre := nth Z0 (Hint_centres h) k in
  `|x - real centre / real (Hint_one h)| <= real (width_of h radius centre) / real (Hint_one h) ->
  significant (Claim_digits c) x (nth Z0 (Claim_mantissas c) k) (nth Z0 (Claim_exponents c) k).
Proof.
rewrite /shows_eigenvalue /significant;
  move: (width_of _ _ _) (nth Z0 (Claim_exponents c) k) => width e.
move: (nth Z0 (Hint_centres h) k) (nth Z0 _ k) (Hint_one h) => centre m one one_gt0.
case: ifP => [/Z.eqb_spec m0 /andP [/Z.eqb_spec -> /Z.eqb_spec ->]|_].
  by rewrite /= !mul0r subr0 normr_le0 => /eqP; left.
set lift := (if _ then _ else Zpos _); set drop := (if _ then Zpos _ else _).
have [lift_gt0 drop_gt0] : 0 < real lift /\ 0 < real drop.
  by rewrite /lift /drop; case: ifP; rewrite !as_reals ltr01 exprn_gt0 ?ltr0n.
have -> : 10%:R ^ int_of_Z e = real drop / real lift.
  by rewrite power_of_ten /lift /drop; case: ifP; rewrite !as_reals.
clearbody lift drop; case/andP => /andP [few many] rounds inside; right.
have unit_gt0 : 0 < real (Z.mul one drop) by rewrite real_mul mulr_gt0.
set y := x / _; have near : `|y * real (Z.mul one drop) - real (Z.mul centre lift)| <=
  real (Z.mul width lift).
  have scale_gt0 : 0 < (real one * real lift)^-1 by rewrite invr_gt0 mulr_gt0.
  by apply: (norm_scaled scale_gt0 inside); rewrite /y !real_mul; fractions.
split.
- by rewrite -(mul0r (zone R)); apply: (rounds_to_nearest unit_gt0 rounds near).
- move: many; rewrite -(ler_pmul2r unit_gt0) (real_le R) real_mul real_power real_nat => /le_trans;
    apply.
  rewrite 2!real_mul real_nat -!mulrA ler_wpmul2l ?ler0n // -[X in _ <= _ * X](gtr0_norm unit_gt0)
    -normrM.
  rewrite real_sub real_abs mulrBl -[X in `|_| * X - _](gtr0_norm lift_gt0) -normrM -!real_mul.
  by rewrite ler_subl_addr -ler_subl_addl (le_trans (ler_sub_dist _ _)) // distrC.
by move: few; rewrite (real_le R) !as_reals.
Qed.
End Rounding.
