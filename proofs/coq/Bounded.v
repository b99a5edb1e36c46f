(* Bounds on the entries of a matrix. They are crude, and cost only factors of the size. *)
From mathcomp Require Import all_ssreflect all_algebra ring.
From Refpca Require Import Vectors.
Set Implicit Arguments. Unset Strict Implicit.
Import Order.TTheory GRing.Theory Num.Theory.
Local Open Scope ring_scope.

Section Bounded.
Variable R : realFieldType.

Definition bounded m n (A : 'M[R]_(m, n)) (e : R) := forall i j, `|A i j| <= e.

(* A bound can be weakened, and carries through transposes, sums and products. *)
Lemma boundedW m n (A : 'M_(m, n)) a b : bounded A a -> a <= b -> bounded A b.
Proof. by move=> small ab i j; apply: le_trans ab. Qed.

Lemma boundedT m n (A : 'M_(m, n)) a : bounded A a -> bounded A^T a.
Proof. by move=> small i j; rewrite mxE. Qed.

Lemma boundedN m n (A : 'M_(m, n)) a : bounded A a -> bounded (- A) a.
Proof. by move=> small i j; rewrite mxE normrN. Qed.

Lemma boundedD m n (A B : 'M_(m, n)) a b : bounded A a -> bounded B b -> bounded (A + B) (a + b).
Proof. by move=> Aa Bb i j; rewrite mxE (le_trans (ler_norm_add _ _)) // ler_add. Qed.

Lemma boundedM m n q (A : 'M_(m, n)) (B : 'M_(n, q)) a b :
  bounded A a -> bounded B b -> bounded (A *m B) (n%:R * (a * b)).
Proof.
move=> Aa Bb i j; rewrite mxE (le_trans (ler_norm_sum _ _ _)) //.
rewrite mulr_natl -[n in _ *+ n]card_ord -sumr_const; apply: ler_sum => k _.
by rewrite normrM ler_pmul.
Qed.

(* The square of an entry is at most the matching diagonal entry of A A'. *)
Lemma entry_le_gram m n (A : 'M[R]_(m, n)) i j : A i j ^+ 2 <= (A *m A^T) i i.
Proof.
rewrite mxE (bigD1 j) //= mxE ler_addl sumr_ge0 // => k _.
by rewrite mxE; apply: sqr_ge0.
Qed.

(* A square of at most 1 has a root of at most 1. *)
Lemma norm_le1 (x : R) : x ^+ 2 <= 1 -> `|x| <= 1.
Proof. by rewrite -real_normK ?num_real // expr_le1. Qed.

(* Orthonormal rows have no entry above 1. *)
Lemma orthonormal_bounded m n (Q : 'M_(m, n)) : Q *m Q^T = 1%:M -> bounded Q 1.
Proof. by move=> QQ i j; apply: norm_le1; move: (entry_le_gram Q i j); rewrite QQ mxE eqxx. Qed.

(* Nor has an orthogonal projector. *)
Lemma projector_bounded n (P : 'M_n) : P^T = P -> P *m P = P -> bounded P 1.
Proof.
move=> symmetric idempotent i j; have entry k : P i k ^+ 2 <= P i i.
  by move: (entry_le_gram P i k); rewrite symmetric idempotent.
apply/norm_le1/(le_trans (entry j)); rewrite leNgt; apply/negP => large.
by move: (entry i); rewrite expr2 ger_pmull ?(lt_trans ltr01) // leNgt large.
Qed.

(* One term of a quadratic form, by the inequality of the arithmetic and geometric means. *)
Lemma term_bound (a b c e : R) : `|c| <= e -> 0 <= (a * c * b) *+ 2 + (e * a ^+ 2 + e * b ^+ 2).
Proof.
case/ler_normlP => minus plus; rewrite -(pmulrn_lge0 _ (isT : 0 < 2)%N).
rewrite [X in 0 <= X](_ : _ = (e - - c) * (a + b) ^+ 2 + (e - c) * (a - b) ^+ 2); last by algebra.
by rewrite addr_ge0 // mulr_ge0 ?sqr_ge0 // subr_ge0.
Qed.

(* So the quadratic form of a small matrix is small. *)
Lemma bounded_form n (E : 'M_n) e x : bounded E e -> 0 <= dot (x *m E) x + n%:R * e * dot x x.
Proof.
move=> small; rewrite -(pmulrn_lge0 _ (isT : 0 < 2)%N).
have : 0 <= \sum_j \sum_i ((x 0 i * E i j * x 0 j) *+ 2 + (e * x 0 i ^+ 2 + e * x 0 j ^+ 2)).
  by do 2 apply: sumr_ge0 => ? _; apply: term_bound.
congr (0 <= _); under eq_bigr => j _.
  rewrite !big_split /= -mulr_suml -mulr_sumr sumr_const card_ord -dotE.
  rewrite (_ : \sum_i _ = (x *m E) 0 j); last by rewrite mxE.
  over.
rewrite !big_split /= -!dotE sumr_const card_ord sumrMnl -mulr_sumr -dotE.
by rewrite -(mulr_natl (e * _)); algebra.
Qed.
End Bounded.
