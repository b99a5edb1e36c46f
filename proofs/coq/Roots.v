(* Equalities between eigenvalues, from a polynomial and its null vectors. *)
From mathcomp Require Import all_ssreflect all_algebra ring.
From Refpca Require Import Spectral.
Set Implicit Arguments. Unset Strict Implicit.
Import Order.TTheory GRing.Theory Num.Theory.
Local Open Scope ring_scope.

Section Roots.
Variable R : rcfType.

(* The monic polynomial in y = k x with these further coefficients, by Horner's rule. *)
Definition monic_in (k : R) (coefficients : seq R) : {poly R} :=
  foldl (fun f c => f * (k *: 'X) + c%:P) 1 coefficients.

(* One step of Horner's rule. *)
Lemma monic_in_rcons k cs c x : (monic_in k (rcons cs c)).[x] = (monic_in k cs).[x] * (k * x) + c.
Proof. by rewrite /monic_in foldl_rcons hornerD hornerM hornerZ hornerX hornerC. Qed.

(* Its degree is the number of those coefficients. *)
Lemma size_monic_in k cs : k != 0 -> size (monic_in k cs) = (size cs).+1.
Proof.
move=> k_neq0; elim/last_ind: cs => [|cs c shorter]; first exact: size_poly1.
rewrite /monic_in foldl_rcons -scalerAr scalerAl size_MXaddC -size_poly_eq0 size_scale //.
by rewrite shorter size_rcons.
Qed.

(* A polynomial that changes sign over an interval has a root there. *)
Lemma root_between (f : {poly R}) c r : 0 <= r -> f.[c - r] * f.[c + r] <= 0 ->
  exists x, root f x && (`|x - c| <= r).
Proof.
move=> r_ge0; have ordered : c - r <= c + r by rewrite ler_add2l ge0_cp.
wlog rises : f / f.[c - r] <= f.[c + r].
  move=> rising changes; have [|/ltW falls] := lerP f.[c - r] f.[c + r]; first by move/rising;
    apply.
  have [||x] := rising (- f); rewrite ?hornerN ?ler_opp2 ?mulrNN // rootN => found.
  by exists x.
move=> changes; have [|x inside is_root] := @poly_ivt R f _ _ ordered; last by exists x;
  rewrite is_root ler_distl.
rewrite !leNgt -negb_or; apply: contraTN changes; rewrite -ltNge => /orP [positive|negative].
  by rewrite mulr_gt0 // (lt_le_trans positive).
by rewrite nmulr_rgt0 // (le_lt_trans rises).
Qed.

(* Distinct roots, as many as the degree, are all the roots. *)
Lemma all_roots (T : finType) (f : {poly R}) (A : pred T) (roots : T -> R) x :
  size f = #|A|.+1 -> {in A &, injective roots} -> (forall k, A k -> root f (roots k)) ->
  root f x -> exists2 k, A k & x = roots k.
Proof.
move=> degree distinct are_roots is_root; apply/imageP; apply: contraT => other.
have /= := @max_poly_roots _ f (x :: image roots A); rewrite -size_poly_eq0 degree size_image ltnn.
apply=> //; last by rewrite other; apply/dinjectiveP.
by rewrite is_root; apply/allP => y /imageP [k inside ->]; apply: are_roots.
Qed.

Section Intervals.
Variables (n : nat) (mu : 'I_n -> R) (r : R) (f : {poly R}) (firsts : pred 'I_n).
Hypothesis apart : forall i j x, `|x - mu i| <= r -> `|x - mu j| <= r -> mu i = mu j.
Hypothesis degree : size f = #|firsts|.+1.
Hypothesis distinct : {in firsts &, injective mu}.
Hypothesis has_roots : forall k, firsts k -> exists x, root f x && (`|x - mu k| <= r).

(* If f has a root in as many disjoint intervals as its degree, it has one in each and no others. *)
Theorem roots_located :
  (forall x, root f x -> exists2 k, firsts k & `|x - mu k| <= r) /\
  (forall k x y, root f x -> root f y -> `|x - mu k| <= r -> `|y - mu k| <= r -> x = y).
Proof.
have /fin_all_exists [roots chosen] k : exists x, firsts k -> root f x /\ `|x - mu k| <= r.
  by case: (firsts k) (@has_roots k) => [/(_ isT) [x /andP]|]; [exists x | exists 0].
have near k (first : firsts k) := proj2 (chosen k first).
have listed x : root f x -> exists2 k, firsts k & x = roots k.
  apply: all_roots => // [i j i_first j_first same|k /chosen [] //].
  by apply: distinct => //; apply: apart (near i i_first) _; rewrite same near.
split=> [x /listed [k first ->]|k x y /listed [i i_first ->] /listed [j j_first ->] i_near j_near].
  by exists k; rewrite ?near.
congr roots; apply: distinct => //.
by rewrite (apart (near i i_first) i_near) (apart (near j j_first) j_near).
Qed.
End Intervals.

(* Rows are independent if each has a place where it alone is not 0. *)
Lemma alone_free m n (Z : 'M[R]_(m, n)) :
  (forall a, exists j, forall b, (Z b j != 0) = (a == b)) -> row_free Z.
Proof.
move=> alone; apply: inj_row_free => c /rowP combined; apply/rowP => a; have [j only] := alone a.
move: (combined j); rewrite !mxE (bigD1 a) //= big1 => [|b other].
  by rewrite addr0 => /eqP; rewrite mulf_eq0 -[Z a j == 0]negbK only eqxx orbF => /eqP.
by move: (only b); rewrite [a == b]eq_sym (negPf other) => /negbFE/eqP ->; rewrite mulr0.
Qed.

(* Independent vectors that use only some coordinates are no more than those coordinates. *)
Theorem few_null_vectors m n (Z : 'M[R]_(m, n)) (Q : 'M_n) (used : pred 'I_n) :
  Q *m Q^T = 1%:M -> row_free Z -> (forall a j, ~~ used j -> (Z *m Q^T) a j = 0) ->
    (m <= #|used|)%N.
Proof.
move=> QQ /eqP full unused; pose P := composed Q (fun j => (used j)%:R).
have fixed : Z *m P = Z.
  suff /(congr1 (mulmxr Q)) : Z *m P *m Q^T = Z *m Q^T.
    by rewrite /= -!(mulmxA _ Q^T Q) (mulmx1C QQ) !mulmx1.
  apply/matrixP => a j; rewrite composed_coordinates //.
  by case: (used j) (unused a j) => [_|-> //]; rewrite ?mulr1 ?mulr0.
rewrite -full -fixed (leq_trans (mxrankM_maxr _ _)) // rank_composed //.
by apply/eq_leq/eq_card => j; rewrite inE unfold_in pnatr_eq0; case: (used j).
Qed.
End Roots.
