(* What it means for a printed PCA to be right. To trust the theorem in Main.v, read this file.

   R is any real closed field, such as the reals. Vectors are rows, v *m S is a product, ^T
   transposes, s`_k is item k of a list, counting from 0, and n%:R is a natural number in R. *)
From Coq Require Import ZArith.
From mathcomp Require Import all_ssreflect all_algebra ssrZ.
From Refpca Require Import Records.
Set Implicit Arguments. Unset Strict Implicit.
Local Open Scope ring_scope.

Section Statement.
Variable R : rcfType.

Definition real (z : Z) : R := (int_of_Z z)%:~R.

(* ---- The matrix ---- *)

Section Table.
Variables (n p : nat) (X : 'M[R]_(n, p)) (w : 'I_n -> R) (ddof : R) (center : bool).

Definition mean j := if center then (\sum_r w r * X r j) / \sum_r w r else 0.

Definition cov i j :=
  (\sum_r w r * (X r i - mean i) * (X r j - mean j)) / (\sum_r w r - ddof).

(* Scales of 1 give the covariance matrix, and no scales the correlation matrix. *)
Definition analysed (scales : option ('I_p -> R)) :=
  let scale j := if scales is Some given then given j else Num.sqrt (cov j j) in
  \matrix_(i, j) (cov i j / (scale i * scale j)).

(* The checker gets integers: the cells and scales times some u, and the weights and ddof times
   some v. *)
Definition spells (t : Table) (scales : option ('I_p -> R)) := exists u v : R,
  [/\ [/\ 0 < u, 0 < v, size (Table_weights t) = n & size (Table_columns t) = p],
      forall (r : 'I_n) (j : 'I_p), real (nth Z0 (nth nil (Table_columns t) j) r) = u * X r j,
      forall r : 'I_n, real (nth Z0 (Table_weights t) r) = v * w r,
      real (Table_ddof t) = v * ddof /\ Table_center t = center &
      if scales is Some given
      then size (Table_scales t) = p /\ forall j :
        'I_p, real (nth Z0 (Table_scales t) j) = u * given j
      else Table_scales t = nil].
End Table.

(* A matrix that is given without a table. Equal divisors give any rational matrix. *)
Definition matrix_of p (m : Pencil) : 'M[R]_p :=
  let scale j := Num.sqrt (real (nth Z0 (Pencil_divisors m) j)) in
  \matrix_(i, j) (real (nth Z0 (nth nil (Pencil_core m) i) j) / (scale i * scale j)).

(* ---- Eigenvalues and components ---- *)

Variable p : nat.
Implicit Types S P : 'M[R]_p.

(* s lists the roots of the characteristic polynomial, with their repeats, largest first. *)
Definition spectrum S (s : seq R) := sorted >=%R s /\ char_poly S = \prod_(x <- s) ('X - x%:P).

(* P is the orthogonal projector onto the eigenspace of x. *)
Definition projects_on S (x : R) P :=
  [/\ P^T = P, P *m P = P & forall v : 'rV_p, v *m P = v <-> v *m S = x *: v].

Definition zone : R := (2%:R ^+ 64)^-1.

(* The axis of a projector is its first longest column, normalised; P j j is that column's squared
   length. For a simple eigenvalue this is the eigenvector whose largest entry is positive. *)
Definition is_long P (j : 'I_p) := [forall i, (1 - zone) * P i i <= P j j].
Definition is_first_long P (j : 'I_p) := is_long P j &&
  [forall i : 'I_p, (i < j)%N ==> ~~ is_long P i].
Definition axis P : 'rV_p :=
  if [pick j | is_first_long P j] is Some j then (Num.sqrt (P j j))^-1 *: row j P else 0.

(* Within a tie, each axis is taken out of the projector before the next is chosen. *)
Definition deflated P := P - (axis P)^T *m axis P.
Definition component P (earlier : nat) := axis (iter earlier deflated P).

(* ---- Rounding ---- *)

(* m is the integer nearest to y. Within z of a half, it is the even one. *)
Definition nearest (z y : R) (m : Z) :=
  if Z.even m then `|y - real m| <= 2%:R^-1 + z else `|y - real m| < 2%:R^-1 - z.

(* m * 10^e is x, correctly rounded to d significant digits. *)
Definition significant (d : nat) (x : R) (m e : Z) :=
  let y := x / 10%:R ^ int_of_Z e in
  (x = 0 /\ m = Z0) \/ [/\ nearest 0 y m, 10%:R ^+ d <= 10%:R * `|y| & `|real m| <= 10%:R ^+ d].

(* ---- How many components to keep ---- *)

(* The bar for eigenvalue k: the mean eigenvalue by Kaiser's rule (0), and otherwise the k-th
   longest piece of a randomly broken stick. *)
Definition bar S (rule k : nat) :=
  \tr S / p%:R * if rule is 0%N then 1 else \sum_(j < p | (k <= j)%N) j.+1%:R^-1.

(* The first eigenvalues that are strictly above their bars number exactly `kept`. *)
Definition keeps (s : seq R) (bars : nat -> R) (kept : nat) :=
  [/\ (kept <= p)%N, forall k, (k < kept)%N -> bars k < s`_k & (kept < p)%N -> s`_kept <= bars
    kept].

(* ---- The claim ---- *)

Record right_for S (s : seq R) (c : Claim) : Prop := {
  eigenvalues_right : forall k, (k < size (Claim_mantissas c))%N ->
    significant (Claim_digits c) s`_k (nth Z0 (Claim_mantissas c) k) (nth Z0 (Claim_exponents c) k);

  rank_right : \rank S = Claim_rank c;

  multiplicities_right : forall k, (k < size (Claim_multiplicities c))%N ->
    count_mem s`_k s = nth 0%N (Claim_multiplicities c) k;

  components_right : forall k, (k < size (Claim_components c))%N ->
    exists2 P, projects_on S s`_k P &
    let u := component P (count_mem s`_k (take k s)) in
    [/\ u *m S = s`_k *: u, u *m u^T = 1%:M & forall j : 'I_p,
        nearest zone (10%:R ^+ Claim_digits c * u 0 j) (nth Z0 (nth nil (Claim_components c) k) j)];

  retained_right : forall rule, (rule < size (Claim_retained c))%N ->
    keeps s (bar S rule) (nth 0%N (Claim_retained c) rule)
}.

(* The matrix has a real spectrum, and the claim is right for it. *)
Definition is_right S (c : Claim) :=
  (exists s, spectrum S s) /\ forall s, spectrum S s -> right_for S s c.
End Statement.
