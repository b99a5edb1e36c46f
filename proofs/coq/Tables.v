(* The checker's integer matrix is the covariance or correlation matrix of the table. *)
From Coq Require Import ZArith.
From mathcomp Require Import all_ssreflect all_algebra ssrZ ring.
From Refpca Require Import Python Records Checker Statement Integers.
Set Implicit Arguments. Unset Strict Implicit.
Import Order.TTheory GRing.Theory Num.Theory.
Local Open Scope ring_scope.

Section Tables.
Variables (R : rcfType) (n p : nat) (X : 'M[R]_(n, p)) (w : 'I_n -> R) (ddof : R) (center : bool).
Local Notation real := (real R).
Let mass := \sum_r w r.
Let sum j := if center then \sum_r w r * X r j else 0.

(* The covariance from raw sums, which is exact in integers. *)
Lemma cov_from_sums i j : 0 < mass -> 0 < mass - ddof ->
  mass * (mass - ddof) * cov X w ddof center i j =
    mass * (\sum_r w r * X r i * X r j) - sum i * sum j.
Proof.
move=> mass_gt0 divisor_gt0; rewrite /cov -/mass; set a := mean _ _ _ i; set b := mean _ _ _ j.
have -> : \sum_r w r * (X r i - a) * (X r j - b) =
    \sum_r w r * X r i * X r j - (\sum_r w r * X r i) * b - (\sum_r w r * X r j) * a + mass *
      (a * b).
  rewrite !mulr_suml -!sumrB -big_split; apply: eq_bigr => r _ /=.
  by move: (X r i) (X r j) => x y; ring.
rewrite /a /b /mean /sum -/mass; move: (\sum_r _ * _ * _) (\sum_r w r * X r i) (\sum_r w r * X r j)
  => xy x y.
by case: center; fractions.
Qed.

(* The factors u and v cancel, leaving the matrix of the statement. *)
Theorem covariance_analysed t scales h c : spells X w ddof center t scales -> accepts_table t h c ->
  [/\ size (Pencil_divisors (covariance t)) = p, accepts (covariance t) h c &
      matrix_of R p (covariance t) = analysed X w ddof center scales].
Proof.
case=> u [v [[u_gt0 v_gt0 n_size p_size] cells weights [ddofE centerE] scalesE]].
rewrite /accepts_table n_size; set whole_mass := summed n _.
have massE : real whole_mass = v * mass by rewrite real_summed mulr_sumr; apply: eq_bigr => r _.
case/and4P; rewrite !(real_lt R) massE ddofE pmulr_rgt0 // ltr_pmul2l // -(subr_gt0 ddof).
move=> mass_gt0 divisor_gt0 positive accepted; split=> //.
  by rewrite /covariance; case: ifP; rewrite size_tabulate.
rewrite /covariance n_size p_size -/whole_mass;
  set core := tabulate p (fun _ => tabulate p (fun _ => Z.sub _ _)).
pose factor := v * v * (u * u) * (mass * (mass - ddof));
  have factor_gt0 : 0 < factor by rewrite !mulr_gt0.
have coreE (i j : 'I_p) : real (nth Z0 (nth nil core i) j) = factor * cov X w ddof center i j.
  have sumE (k : 'I_p) : real (nth Z0
    (tabulate p (fun k => if Table_center t then summed n (fun r =>
      Z.mul (nth Z0 (Table_weights t) r) (nth Z0 (nth nil (Table_columns t) k) r)) else Z0)) k) =
        v * u * sum k.
    rewrite nth_tabulate centerE /sum; case: center; rewrite ?mulr0 // real_summed mulr_sumr.
    by apply: eq_bigr => r _; rewrite real_mul weights cells mulrACA.
  rewrite 2!nth_tabulate real_sub !real_mul !sumE massE !nth_tabulate real_summed
    -(mulrA _ _ (cov _ _ _ _ _ _)).
  rewrite cov_from_sums // (eq_bigr (fun r => v * u * u * (w r * X r i * X r j))) -?mulr_sumr
    => [|r _].
    by move: (\sum_r _ * _ * _) (sum i) (sum j) => xy x y; ring.
  by rewrite !real_mul weights !cells; move: (X r i) (X r j) => x y; ring.
have common_factor (x a b : R) : factor * x / (Num.sqrt (factor * a) * Num.sqrt (factor * b)) =
  x / (Num.sqrt a * Num.sqrt b).
  by rewrite !(sqrtrM _ (ltW factor_gt0)) mulrACA -expr2 sqr_sqrtr ?ltW // -mulf_div divff ?mul1r
    ?gt_eqF.
clearbody core; apply/matrixP => i j; rewrite !mxE;
  case: scales scalesE => [scales [length scalesE]|->]; last first.
  by rewrite /= !nth_tabulate !coreE common_factor.
rewrite length in positive *; rewrite gtn_eqF ?(leq_ltn_trans _ (ltn_ord i)) //;
  cbv iota beta delta [Pencil_core Pencil_divisors].
have squareE (k : 'I_p) : Num.sqrt (scales k ^+ 2) = scales k.
  by move: (everyP positive k); rewrite (real_lt R) scalesE pmulr_rgt0 // sqrtr_sqr => /gtr0_norm.
rewrite -[in RHS](squareE i) -[in RHS](squareE j) -[RHS]common_factor coreE !nth_tabulate !as_reals
  massE ddofE !scalesE.
by congr (_ / (Num.sqrt _ * Num.sqrt _)); rewrite /factor; ring.
Qed.
End Tables.
