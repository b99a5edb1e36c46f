(* The inner product of row vectors, and a tactic for identities between their entries. *)
From mathcomp Require Import all_ssreflect all_algebra ring.
Set Implicit Arguments. Unset Strict Implicit.
Import Order.TTheory GRing.Theory Num.Theory.
Local Open Scope ring_scope.

Definition dot (R : realFieldType) n (u v : 'rV[R]_n) := (u *m v^T) 0 0.

(* `ring` can take two spellings of one entry for different unknowns, so each is named first. *)
Ltac name_entries := repeat match goal with
  | |- context [@dot ?R ?n ?u ?v] => move: (@dot R n u v) => ?
  | |- context [@fun_of_matrix ?R ?m ?n ?A ?i ?j] => move: (@fun_of_matrix R m n A i j) => ?
  end.
Ltac algebra := name_entries; ring.

Section Dot.
Variables (R : realFieldType) (n : nat).
Implicit Types u v w : 'rV[R]_n.

(* It is the sum of the products of matching entries. *)
Lemma dotE u v : dot u v = \sum_j u 0 j * v 0 j.
Proof. by rewrite /dot mxE; apply: eq_bigr => j _; rewrite mxE. Qed.

(* It is symmetric, and linear in each argument. *)
Lemma dotC u v : dot u v = dot v u.
Proof. by rewrite !dotE; apply: eq_bigr => j _; rewrite mulrC. Qed.

Lemma dotDl u v w : dot (u + v) w = dot u w + dot v w.
Proof. by rewrite /dot mulmxDl mxE. Qed.

Lemma dotZl a u v : dot (a *: u) v = a * dot u v.
Proof. by rewrite /dot -scalemxAl mxE. Qed.

Lemma dotBl u v w : dot (u - v) w = dot u w - dot v w.
Proof. by rewrite dotDl -scaleN1r dotZl mulN1r. Qed.

Lemma dotDr u v w : dot w (u + v) = dot w u + dot w v.
Proof. by rewrite dotC dotDl !(dotC w). Qed.

Lemma dotZr a u v : dot u (a *: v) = a * dot u v.
Proof. by rewrite dotC dotZl dotC. Qed.

Lemma dotBr u v w : dot w (u - v) = dot w u - dot w v.
Proof. by rewrite dotC dotBl !(dotC w). Qed.

(* A squared length is positive, except for the zero vector. *)
Lemma dot_ge0 u : 0 <= dot u u.
Proof. by rewrite dotE sumr_ge0 // => j _; apply: sqr_ge0. Qed.

Lemma dot_eq0 u : (dot u u == 0) = (u == 0).
Proof.
apply/eqP/eqP => [|->]; last by rewrite /dot mul0mx mxE.
rewrite dotE => /psumr_eq0P zero; apply/rowP => j; apply/eqP.
by rewrite mxE -sqrf_eq0 expr2 zero // => i _; apply: sqr_ge0.
Qed.

Lemma dot_gt0 u : (0 < dot u u) = (u != 0).
Proof. by rewrite lt0r dot_eq0 dot_ge0 andbT. Qed.

(* No entry is longer than the whole. *)
Lemma entry_le_dot u j : u 0 j ^+ 2 <= dot u u.
Proof. by rewrite dotE (bigD1 j) //= ler_addl sumr_ge0 // => i _; apply: sqr_ge0. Qed.

(* The quadratic form of a diagonal matrix is a weighted sum of squares. *)
Lemma dot_diag u (d : 'rV_n) : dot (u *m diag_mx d) u = \sum_j d 0 j * u 0 j ^+ 2.
Proof. by rewrite dotE mul_mx_diag; apply: eq_bigr => j _; rewrite mxE; algebra. Qed.
End Dot.

(* A matrix moves to the other side as its transpose. *)
Lemma dotM (R : realFieldType) m n (u : 'rV[R]_m) (v : 'rV_n) A : dot (u *m A) v = dot u (v *m A^T).
Proof. by rewrite /dot trmx_mul trmxK mulmxA. Qed.
