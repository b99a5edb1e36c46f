(* The spectral theorem: a real symmetric matrix has an orthonormal basis of eigenvectors. *)
From mathcomp Require Import all_ssreflect all_algebra perm complex ring.
From Refpca Require Import Statement Vectors.
Set Implicit Arguments. Unset Strict Implicit.
Import Order.TTheory GRing.Theory Num.Theory.
Local Open Scope ring_scope.

Section Spectral.
Variable R : rcfType.

(* A reflection takes any vector to any other of the same length. *)
Lemma reflection_exists n (u v : 'rV[R]_n) : dot u u = dot v v ->
  exists H : 'M_n, [/\ H^T = H, H *m H = 1%:M & u *m H = v].
Proof.
move=> same_length; have [->|] := eqVneq u v; first by exists 1%:M; rewrite trmx1 !mulmx1.
rewrite -subr_eq0 -dot_eq0; set normal := u - v => normal_neq0.
pose c := 2%:R / dot normal normal; pose H := 1%:M - c *: (normal^T *m normal).
have reflects x : x *m H = x - (c * dot x normal) *: normal.
  by rewrite mulmxBr mulmx1 -scalemxAr mulmxA [x *m _]mx11_scalar mul_scalar_mx scalerA.
exists H; split.
- by rewrite /H linearB linearZ /= trmx1 trmx_mul trmxK.
- apply/row_matrixP => i; rewrite !rowE mulmxA mulmx1 !reflects dotBl dotZl.
  rewrite (mulrAC c) divfK // mulr_natl mulr2n opprD addNKr.
  by rewrite mulrN scaleNr opprK subrK.
have halfway : 2%:R * dot u normal = dot normal normal.
  by rewrite /normal dotBl !dotBr -same_length (dotC v u); algebra.
by rewrite reflects mulrAC halfway divff // scale1r opprB addrC subrK.
Qed.

(* Every matrix has a complex eigenpair, a + ib with x + iy. *)
Lemma complex_eigenpair n (S : 'M[R]_n.+1) : exists a b (x y : 'rV_n.+1),
  [/\ (x != 0) || (y != 0), x *m S = a *: x - b *: y & y *m S = a *: y + b *: x].
Proof.
have [[a b] /eigenvalueP [v eigen v_neq0]] := Theorem7' (map_mx (real_complex R) S) isT.
pose x := map_mx (@complex.Re R) v; pose y := map_mx (@complex.Im R) v.
have entry j : ((x *m S) 0 j +i* (y *m S) 0 j)%C = (a +i* b)%C * v 0 j.
  move/rowP/(_ j): eigen; rewrite !mxE => <-.
  elim/big_rec3: _ => // i ? ? ? _ <-; rewrite !mxE; case: (v 0 i) => ? ?.
  by simpc.
exists a, b, x, y; split.
- rewrite -negb_and; apply: contra v_neq0 => /andP [/eqP/rowP x0 /eqP/rowP y0].
  by apply/eqP/rowP => j; move: (x0 j) (y0 j); rewrite !mxE; case: (v 0 j) => ? ? /= -> ->.
- by apply/rowP => j; move: (entry j); rewrite !mxE; case: (v 0 j) => ? ? [].
by apply/rowP => j; move: (entry j); rewrite !mxE; case: (v 0 j) => ? ? [].
Qed.

(* Symmetry makes b vanish, so there is a real eigenpair. *)
Lemma real_eigenpair n (S : 'M[R]_n.+1) : S^T = S ->
  exists a (v : 'rV_n.+1), v != 0 /\ v *m S = a *: v.
Proof.
move=> symmetric; have [a [b [x [y [nonzero xS yS]]]]] := complex_eigenpair S.
have : b * (dot x x + dot y y) == 0.
  have /eqP := dotM y x S; rewrite symmetric xS yS dotDl dotBr !dotZl !dotZr -subr_eq0.
  by congr (_ == 0); algebra.
rewrite mulf_eq0 paddr_eq0 ?dot_ge0 // !dot_eq0 -[_ && _]negbK negb_and nonzero orbF => /eqP b0.
rewrite b0 !scale0r subr0 addr0 in xS yS.
by case/orP: nonzero => ?; [exists a, x | exists a, y].
Qed.

(* Reflecting the first axis onto that eigenvector splits off a block of size 1. *)
Lemma first_block n (S : 'M[R]_(1 + n)) : S^T = S ->
  exists H : 'M_(1 + n), [/\ H^T = H, H *m H = 1%:M & ursubmx (H *m S *m H) = 0].
Proof.
case/real_eigenpair => a [v [v_neq0 eigen]].
pose r := Num.sqrt (dot v v); pose e : 'rV[R]_n.+1 := delta_mx 0 0.
have r_neq0 : r != 0 by rewrite gt_eqF // sqrtr_gt0 dot_gt0.
have [|H [Ht HH eH]] := @reflection_exists _ (r *: e) v.
  by rewrite dotZl dotZr {1}/dot -rowE !mxE mulr1 -expr2 sqr_sqrtr ?dot_ge0.
have first_row : e *m (H *m S *m H) = a *: e.
  apply: (scalerI r_neq0); rewrite scalemxAl !mulmxA eH eigen -scalemxAl -eH -mulmxA HH.
  by rewrite mulmx1 !scalerA mulrC.
exists H; split=> //; apply/rowP => j; move/rowP/(_ (rshift 1 j)): first_row.
by rewrite -rowE; move: (H *m S *m H) => T; rewrite !mxE lshift0 mulr0.
Qed.

(* By induction on the size, an orthogonal matrix makes S diagonal. *)
Lemma diagonalise n (S : 'M[R]_n) : S^T = S ->
  exists (Q : 'M_n) d, Q *m Q^T = 1%:M /\ Q *m S *m Q^T = diag_mx d.
Proof.
elim: n S => [|n smaller] S symmetric; first by exists 0, 0; split; apply/matrixP => -[].
have [H [Ht HH]] := first_block symmetric; set T : 'M_(1 + n) := H *m S *m H => upper_right.
have Tt : T^T = T by rewrite !trmx_mul Ht symmetric mulmxA.
have lower_left : dlsubmx T = 0 by rewrite -Tt -trmx_ursub upper_right trmx0.
have [|Q [d [QQ Qd]]] := smaller (drsubmx T); first by rewrite trmx_drsub Tt.
pose B : 'M_(1 + n) := block_mx 1%:M 0 0 Q.
exists (B *m H), (row_mx (ulsubmx T) d); rewrite trmx_mul Ht; split.
  transitivity (B *m B^T); first by rewrite mulmxA -(mulmxA B) HH mulmx1.
  rewrite /B tr_block_mx mulmx_block !trmx0 trmx1.
  by rewrite !(mulmx0, mul0mx, addr0, add0r, mulmx1) QQ -scalar_mx_block.
transitivity (B *m T *m B^T); first by rewrite !mulmxA.
apply: etrans (esym (diag_mx_row (ulsubmx T) d)).
rewrite -{1}[T]submxK upper_right lower_left /B tr_block_mx !mulmx_block !trmx0 trmx1.
rewrite !(mulmx0, mul0mx, addr0, add0r, mulmx1, mul1mx) Qd.
by congr (@block_mx _ 1 n 1 n _ _ _ _); apply/matrixP => i j; rewrite [RHS]mxE !ord1.
Qed.

(* The diagonal entries are then the roots of the characteristic polynomial. *)
Lemma char_poly_diagonalised n (S Q : 'M[R]_n) d : Q *m Q^T = 1%:M -> Q *m S *m Q^T = diag_mx d ->
  char_poly S = \prod_(x <- [tuple d 0 i | i < n]) ('X - x%:P).
Proof.
move=> QQ Qd; have <- : char_poly (Q *m S *m Q^T) = char_poly S.
  rewrite /char_poly.
  have -> : char_poly_mx (Q *m S *m Q^T) = map_mx polyC Q *m char_poly_mx S *m map_mx polyC Q^T.
    rewrite /char_poly_mx mulmxBr mulmxBl scalar_mxC -(mulmxA 'X%:M) -!map_mxM QQ.
    by rewrite map_mx1 mulmx1.
  by rewrite !det_mulmx mulrAC -det_mulmx -map_mxM QQ map_mx1 det1 mul1r.
rewrite Qd char_poly_trig ?diag_mx_is_trig // big_tuple.
by apply: eq_bigr => i _; rewrite tnth_mktuple mxE eqxx.
Qed.

(* So all of those roots are real. *)
Theorem spectrum_exists n (S : 'M[R]_n) : S^T = S -> exists s, spectrum S s.
Proof.
case/diagonalise => Q [d [QQ Qd]]; exists (sort >=%R [tuple d 0 i | i < n]); split.
  by apply: sort_sorted => x y; apply: le_total.
by rewrite (char_poly_diagonalised QQ Qd); apply: perm_big; rewrite perm_sym perm_sort.
Qed.

(* A polynomial determines its roots up to their order. *)
Lemma same_roots (s t : seq R) :
  \prod_(x <- s) ('X - x%:P) = \prod_(x <- t) ('X - x%:P) -> perm_eq s t.
Proof.
elim: s t => [|a s shorter] t same.
  by move/(congr1 (fun f : {poly R} => size f)): same; rewrite !size_prod_XsubC; case: t.
have /perm_to_rem a_first : a \in t by rewrite -root_prod_XsubC -same root_prod_XsubC mem_head.
rewrite (permPr a_first) perm_cons shorter //; move: same; rewrite (perm_big _ a_first) !big_cons.
by apply: mulfI; rewrite polyXsubC_eq0.
Qed.

(* The matrix whose eigenvectors are the rows of Q, with the eigenvalues d. *)
Definition composed n (Q : 'M[R]_n) (d : 'I_n -> R) := Q^T *m diag_mx (\row_i d i) *m Q.

(* The eigenvectors can be put in the order of any list of the roots. *)
Theorem spectral n (S : 'M[R]_n) s : S^T = S -> char_poly S = \prod_(x <- s) ('X - x%:P) ->
  size s = n /\ exists Q : 'M_n, Q *m Q^T = 1%:M /\ S = composed Q (fun i => s`_i).
Proof.
case/diagonalise => Q [d [QQ Qd]]; rewrite (char_poly_diagonalised QQ Qd) => /esym/same_roots.
case/tuple_permP => order ordered; split; first by rewrite ordered size_tuple.
pose P := row_perm order Q.
have permuted (A : 'M_n) i j : (P *m A *m P^T) i j = (Q *m A *m Q^T) (order i) (order j).
  rewrite !mxE; apply: eq_bigr => k _; rewrite !mxE; congr (_ * _).
  by apply: eq_bigr => l _; rewrite mxE.
have PP : P *m P^T = 1%:M.
  apply/matrixP => i j; move: (permuted 1%:M i j); rewrite !mulmx1 QQ => ->.
  by rewrite !mxE (inj_eq perm_inj).
exists P; split=> //; rewrite /composed; have -> : diag_mx (\row_i s`_i) = P *m S *m P^T.
  apply/matrixP => i j; rewrite permuted Qd !mxE (inj_eq perm_inj) ordered.
  by rewrite nth_mktuple tnth_mktuple.
by rewrite !mulmxA (mulmx1C PP) mul1mx -mulmxA (mulmx1C PP) mulmx1.
Qed.

(* In the coordinates of its eigenvectors, such a matrix multiplies each coordinate by d. *)
Lemma composed_coordinates m n (Q : 'M[R]_n) d (A : 'M_(m, n)) i j : Q *m Q^T = 1%:M ->
  (A *m composed Q d *m Q^T) i j = (A *m Q^T) i j * d j.
Proof.
move=> QQ; rewrite /composed !mulmxA -(mulmxA _ Q) QQ mulmx1 mul_mx_diag.
by rewrite mxE [X in _ * X]mxE.
Qed.

(* The rank of a diagonal matrix is the number of its nonzero entries. *)
Lemma rank_diag n (d : 'rV[R]_n) : \rank (diag_mx d) = (\sum_i (d 0 i != 0)%R)%N.
Proof.
elim: n d => [|n smaller] d; first by rewrite big_ord0 flatmx0 mxrank0.
move: d; rewrite -[n.+1]/(1 + n)%N => d; rewrite -[d]hsubmxK diag_mx_row rank_diag_block_mx.
rewrite big_split_ord big_ord1 smaller; congr addn; last by apply: eq_bigr => i _; rewrite row_mxEr.
rewrite row_mxEl rank_rV; move: (lsubmx d) => corner; congr (nat_of_bool (~~ _)).
apply/eqP/eqP => [/rowP/(_ 0)|corner0]; first by rewrite !mxE.
by apply/rowP => i; rewrite !mxE ord1.
Qed.

(* So the rank of a symmetric matrix is the number of its nonzero eigenvalues. *)
Lemma rank_composed n (Q : 'M[R]_n) d : Q *m Q^T = 1%:M ->
  \rank (composed Q d) = #|[pred i | d i != 0]|.
Proof.
case/mulmx1_unit => Q_unit Qt_unit; rewrite mxrankMfree ?row_free_unit // eqmxMfull ?row_full_unit
  //.
rewrite rank_diag -sum1_card [RHS]big_mkcond; apply: eq_bigr => i _.
by rewrite mxE inE; case: (_ == _).
Qed.
End Spectral.
