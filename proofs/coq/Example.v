(* The theorem is not vacuous: here the checker accepts a table, in a field that exists.

   The rows (1, 2), (3, 3) and (2, 7) have the covariance matrix [1, 1/2; 1/2, 7], whose
   eigenvalues are 4 + sqrt(37)/2 = 7.041... and 4 - sqrt(37)/2 = 0.9586... *)
From Coq Require Import ZArith.
From mathcomp Require Import all_ssreflect all_algebra ssrZ realalg.
From Refpca Require Import Records Checker Statement Main.
Import GRing.Theory Num.Theory.
Delimit Scope Z_scope with whole.

Definition columns := [:: [:: 1; 3; 2]; [:: 2; 3; 7]]%whole.
Definition table := (make_Table columns [:: 1; 1; 1] 1 true [:: 1; 1])%whole.

Definition hint := {|
  Hint_one := 10 ^ 25;
  Hint_centres := [:: 70413812651491098444998421; 9586187348508901555001578];
  Hint_vectors := [:: [:: 824805315448932671604724; 9965926760297166997616822];
                      [:: 9965926760297166997616822; -824805315448932671604725]];
  Hint_common := 6;
  Hint_polynomials := [::];
  Hint_null_vectors := [::]
|}%whole.

Definition claim := {|
  Claim_digits := 4;
  Claim_mantissas := [:: 7041; 9586]%whole;
  Claim_exponents := [:: -3; -4]%whole;
  Claim_components := [:: [:: 825; 9966]; [:: 9966; -825]]%whole;
  Claim_multiplicities := [:: 1; 1];
  Claim_rank := 2;
  Claim_retained := [:: 1; 1]
|}.

(* Coq runs the checker. *)
Lemma accepted : accepts_table table hint claim.
Proof. by vm_compute. Qed.

Local Open Scope ring_scope.

Section Example.
Variable R : rcfType.
Definition X : 'M[R]_(3, 2) := \matrix_(r, j) real R (nth Z0 (nth nil columns j) r).

(* Each row has the weight 1, the divisor is n - 1, and each column has the scale 1. *)
Definition covariance_matrix := analysed X (fun=> 1) 1 true (Some (fun=> 1)).

(* The integers spell X with u = v = 1, so the theorem applies. *)
Lemma right_in_any_field : is_right covariance_matrix claim.
Proof.
apply: table_right accepted; exists 1, 1; split; rewrite ?ltr01 ?mul1r //.
- by move=> r j; rewrite mxE mul1r.
- by case=> [[|[|[|r]]]].
by split=> //; case=> [[|[|j]]].
Qed.
End Example.

(* The real algebraic numbers are a real closed field, and need no axiom to construct. *)
Theorem example_right : is_right (covariance_matrix [rcfType of realalg]) claim.
Proof. exact: right_in_any_field. Qed.
