(* Equal centres mean equal eigenvalues, and a centre of width 0 is the eigenvalue itself. *)
From Coq Require Import ZArith.
From mathcomp Require Import all_ssreflect all_algebra ssrZ ring.
From Refpca Require Import Python Records Checker Statement Integers Spectral Roots Enclosures.
Set Implicit Arguments. Unset Strict Implicit.
Import Order.TTheory GRing.Theory Num.Theory.
Local Open Scope ring_scope.

Section Ties.
Variables (R : rcfType) (p : nat) (m : Pencil) (h : Hint) (s : seq R) (Q : 'M[R]_p).
Hypothesis given : setting m h s Q.
Local Notation real := (real R).
Local Notation mu := (mu R h).
Local Notation radius := (radius R m h).
Local Notation holds cs k := (has_root h (whole_radius m h) cs (centre h k)).
Let p_size := sizeE given.
Let formed := well_formed given.
Let unit_gt0 := one_gt0 given.
Let common_gt0 := proj2 (units_gt0 R formed).

(* The hint's polynomials, as functions of an eigenvalue. *)
Let stretch := one R h * common R h.
Let f (cs : seq Z) := monic_in stretch (map real cs).

(* `value` evaluates that function. *)
Lemma valueE cs z : real (value cs (Z.mul (Hint_common h) z)) = (f cs).[real z / one R h].
Proof.
rewrite /value /f; elim/last_ind: cs => [|cs c shorter]; first by rewrite /= hornerC.
rewrite foldl_rcons map_rcons monic_in_rcons -shorter !as_reals /stretch -/(common R h).
by congr (_ * _ + _); fractions.
Qed.

(* `has_root` sees a change of sign, so the interval holds a root. *)
Lemma holds_root cs (k : 'I_p) : holds cs k -> exists x, root (f cs) x && (`|x - mu k| <= radius).
Proof.
rewrite /has_root (real_le R) real_mul !valueE real_sub (real_add R (centre h k)) mulrBl mulrDl.
exact/root_between/(radius_ge0 given k).
Qed.

(* A vector of the similar matrix, as a vector of S. *)
Let carried (v : seq Z) : 'rV[R]_p := \row_j (real (nth Z0 v j) * Num.sqrt (divisor R m j)).

(* A null vector of f(S) has nothing along an eigenvalue that is not a root. *)
Lemma null_coordinates cs v (j : 'I_p) :
  is_null m h cs v -> ~~ root (f cs) s`_j -> (carried v *m Q^T) 0 j = 0.
Proof.
rewrite /is_null p_size; set step := (X in foldl X) => /everyP vanishes not_root.
have stepE total c : carried (step total c) =
  stretch *: (carried total *m matrix_of R p m) + real c *: carried v.
  apply/rowP => k; have [k_gt0 k_divides] := divisors_fit R p_size formed k.
  rewrite !mxE /step !nth_tabulate !as_reals real_summed k_divides mulrDl
    -[_ * _ * Num.sqrt _ in X in _ + X]mulrA.
  congr (_ + _); rewrite !mulr_suml mulr_sumr; apply: eq_bigr => i _.
  have [i_gt0 _] := divisors_fit R p_size formed i.
  rewrite !mxE real_mul /stretch -/(one R h) -!/(divisor R m _) -{1}(sqr_sqrtr (ltW k_gt0)).
  by fractions; rewrite sqrtr_gt0.
have : (carried (foldl step v cs) *m Q^T) 0 j = (f cs).[s`_j] * (carried v *m Q^T) 0 j.
  elim/last_ind: cs {vanishes not_root} => [|cs c shorter]; first by rewrite /f /= hornerC mul1r.
  rewrite foldl_rcons stepE /f map_rcons monic_in_rcons -/(f cs) mulmxDl -!scalemxAl
    (S_composed given).
  rewrite mxE [X in X + _]mxE [X in _ + X]mxE composed_coordinates ?(Q_orthonormal given) //
    shorter.
  by move: ((carried v *m Q^T) 0 j) (f cs).[s`_j] s`_j => a b x; ring.
have -> : carried (foldl step v cs) = 0.
  by apply/rowP => k; move: (vanishes k); rewrite !mxE (real_eq R) => /eqP ->; rewrite mul0r.
by rewrite mul0mx mxE => /esym/eqP; rewrite mulf_eq0 -rootE (negPf not_root) => /eqP.
Qed.

Section Polynomial.
Variable which : nat.
Hypothesis proved : proves_roots m h (whole_radius m h) which.
Let cs := nth nil (Hint_polynomials h) which.
Let firsts := [pred k : 'I_p | holds cs k && (copies h (centre h k) k == 0%N)].

(* Centres are equal as integers when they are as real numbers. *)
Lemma mu_eq i j : (mu i == mu j) = Z.eqb (centre h i) (centre h j).
Proof. by rewrite (real_eq R) (inj_eq (mulIf _)) // invr_neq0 // gt_eqF. Qed.

(* The polynomial has one root at each centre where it changes sign, and no others. *)
Lemma located :
  (forall x, root (f cs) x -> exists2 k, firsts k & `|x - mu k| <= radius) /\
  (forall (k : 'I_p) x y, root (f cs) x -> root (f cs) y ->
     `|x - mu k| <= radius -> `|y - mu k| <= radius -> x = y).
Proof.
apply: (@roots_located R p (fun k => mu k)).
- by move=> i j x near_i near_j; rewrite /Enclosures.mu (same_centre given near_i near_j).
- case/andP: proved; rewrite p_size how_manyE => /eqP degree _.
  rewrite size_monic_in ?gt_eqF ?mulr_gt0 // size_map /cs -degree; congr _.+1.
  by apply: eq_card => k; rewrite !inE nth_tabulate.
- have earlier (i j : 'I_p) : j \in firsts -> mu i = mu j -> (j <= i)%N.
    case/andP => _; rewrite -leqn0 leqNgt -has_count => /hasPn/(_ i);
      rewrite mem_iota /= add0n => none /eqP.
    by rewrite mu_eq leqNgt; apply: contraTN.
  by move=> i j i_first j_first same; apply/val_inj/eqP; rewrite eqn_leq !earlier.
by move=> k /andP [/holds_root].
Qed.

(* There are as many null vectors as eigenvalues at those centres, so each of those is a root. *)
Lemma eigenvalue_root (k : 'I_p) : holds cs k -> root (f cs) s`_k.
Proof.
have [somewhere _] := located; pose roots := [pred k : 'I_p | root (f cs) s`_k].
pose held := [pred k : 'I_p | holds cs k]; have among : roots \subset held.
  apply/subsetP => j /somewhere [i /andP [holds_i _] near].
  by rewrite inE (same_centre given (eigenvalue_near given j) near).
suff enough : (#|held| <= #|roots|)%N.
  have /subset_cardP/(_ among)/(_ k) : #|roots| = #|held| by apply/eqP;
    rewrite eqn_leq subset_leq_card.
  by rewrite !inE => ->.
case/and4P: proved; rewrite p_size -/cs; set null := nth _ (Hint_null_vectors h) _.
rewrite !how_manyE => _ /eqP count /everyP are_null /everyP alone.
have -> : #|held| = size null by rewrite -count; apply: eq_card => j; rewrite !inE nth_tabulate.
pose N := \matrix_(a < size null) carried (nth nil null a).
apply: (@few_null_vectors _ _ _ N Q) (Q_orthonormal given) _ _
  => [|a j /(null_coordinates (are_null a))].
  apply: alone_free => a; have [j /everyP only] := someP (alone a); exists j => b.
  have [j_gt0 _] := divisors_fit R p_size formed j.
  by move/eqP: (only b); rewrite !mxE mulf_eq0 sqrtr_eq0 leNgt j_gt0 orbF (real_eq R).
by move=> <-; rewrite -(rowK (fun a => carried (nth nil null (a : 'I_(size null)))) a) -row_mul
  [RHS]mxE.
Qed.

(* So an eigenvalue is the one root in its interval. *)
Lemma eigenvalue_is (k : 'I_p) x : holds cs k -> root (f cs) x -> `|x - mu k| <= radius -> s`_k = x.
Proof.
by move=> /eigenvalue_root own is_root;
  apply: (proj2 located k) own is_root (eigenvalue_near given k).
Qed.
End Polynomial.

Hypothesis ties : proves_ties m h (whole_radius m h).

(* Equal centres either occur once, or share a proved root. *)
Theorem same_eigenvalue (i j : 'I_p) : (s`_i == s`_j) = (centre h i == centre h j).
Proof.
apply/eqP/eqP => same.
  by apply: (same_centre given (eigenvalue_near given i)); rewrite same (eigenvalue_near given).
case/andP: ties; rewrite p_size => /everyP proved /everyP/(_ j)/orP [|/someP [which holds_j]].
  rewrite /copies how_manyE eqn_leq => /andP [/card_le1_eqP single _].
  by rewrite (single j i) // inE; apply/Z.eqb_spec.
apply: (eigenvalue_is (proved which)); first by rewrite same.
  exact: (eigenvalue_root (proved which)).
by rewrite /Enclosures.mu same (eigenvalue_near given).
Qed.

(* The interval of `width_of` holds the eigenvalue, even when it is a point. *)
Theorem eigenvalue_within (k : 'I_p) :
  `|s`_k - mu k| <= real (width_of h (whole_radius m h) (centre h k)) / one R h.
Proof.
rewrite /width_of; case: ifP => [/someP [which /andP []]|_]; last exact: (eigenvalue_near given).
rewrite (real_eq R) valueE => is_root holds_k; case/andP: ties => /everyP proved _.
by rewrite (eigenvalue_is (proved which) holds_k is_root) subrr normr0 ?mul0r ?(radius_ge0 given k).
Qed.

(* So the checker may count centres in place of eigenvalues. *)
Lemma copiesE (k : 'I_p) stop : (stop <= p)%N ->
  count_mem s`_k (take stop s) = copies h (centre h k) stop.
Proof.
move=> within; rewrite -(map_nth_iota0 0) ?(s_size given) // count_map; apply: eq_in_count => j.
by rewrite mem_iota => /= /leq_trans/(_ within) below; apply: (same_eigenvalue (Ordinal below)).
Qed.
End Ties.
