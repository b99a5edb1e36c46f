# Needs Coq 8.16 and Mathematical Components 1.15, as docs/coq.md says.
SOURCE ?= ../../refpca/reference/spectrum.py
PYTHON ?= python3
COQ = coqc -w -all -Q . Refpca

GENERATED = Records.v Checker.v
# Each file imports only files that come before it.
MATHEMATICS = Python Records Statement Vectors Spectral Bounded Weyl Projectors Axes Roots Axioms
CHECKER = Checker Integers Enclosures Ties Components Rounding Retention Tables Main Example
FILES = $(addsuffix .v,$(MATHEMATICS) $(CHECKER))
THEOREMS = table_right matrix_right intervals_right example_right \
  spectral_axiom spectral_axiom_split lagrange_axiom

.PHONY: all compare mutants clean
.DELETE_ON_ERROR:

# Coq names whatever a theorem takes on trust, an unfinished proof included.
all: $(FILES:.v=.vo)
	@! grep -nwE 'Admitted|Axiom|Parameter' $(FILES)
	@printf 'From Refpca Require Import Main Example Axioms.\n' > Assumptions.v
	@printf 'Print Assumptions %s.\n' $(THEOREMS) >> Assumptions.v
	$(COQ) Assumptions.v | tee assumptions.txt
	@test "$$(grep -cx 'Closed under the global context' assumptions.txt)" = $(words $(THEOREMS))

$(GENERATED) &: translate.py $(SOURCE)
	$(PYTHON) translate.py $(SOURCE)

%.vo: %.v
	$(COQ) $<

# PYTHON must have refpca installed.
compare: Checker.vo
	$(PYTHON) compare.py > Comparison.v
	$(COQ) Comparison.v

mutants: all
	$(PYTHON) mutate.py $(SOURCE)

clean:
	rm -f $(GENERATED) Assumptions.v Comparison.v assumptions.txt .depend *.vo *.vo[sk] *.glob .*.aux .*.cache

.depend: $(FILES)
	coqdep -Q . Refpca $(FILES) > $@

ifneq ($(MAKECMDGOALS),clean)
include .depend
endif
