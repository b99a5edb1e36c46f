(* The meaning of the few Python forms that translate.py emits. Trusted. *)
From Coq Require Import ZArith.
From mathcomp Require Import all_ssreflect.

(* [f(i) for i in range(n)] *)
Definition tabulate {T} (n : nat) (f : nat -> T) : seq T := mkseq f n.

(* all(...), any(...), sum(...) and max(...) of f(i) for i in range(n) *)
Definition every (n : nat) (f : nat -> bool) : bool := all f (iota 0 n).
Definition some (n : nat) (f : nat -> bool) : bool := has f (iota 0 n).
Definition summed (n : nat) (f : nat -> Z) : Z := foldr Z.add Z0 (tabulate n f).
Definition greatest (n : nat) (f : nat -> Z) : Z := foldr Z.max (f 0) (tabulate n f).

(* len([i for i in range(n) if f(i)]) *)
Definition how_many (n : nat) (f : nat -> bool) : nat := count f (iota 0 n).

(* base ** n, and i < j between positions *)
Definition power (base : Z) (n : nat) : Z := Z.pow base (Z.of_nat n).
Definition before (i j : nat) : bool := i < j.
