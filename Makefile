# The R package is installed under target/, apart from your own libraries.
LIBRARY := $(CURDIR)/target/library
RSCRIPT := R_LIBS="$(LIBRARY)" Rscript
EXAMPLE := inst/examples/sounding
PACKAGES ?= small generated

export PATH := $(PATH):$(HOME)/.cargo/bin

.PHONY: probes generated mutants demo build test lint bench clean
.NOTPARALLEL:

demo: build
	target/release/sextant analyze $(EXAMPLE)
	$(RSCRIPT) -e 'sextant::explain(sextant::compileIR("$(EXAMPLE)")$$tally)'

# Installing builds target/release/sextant too.
build:
	tools/require build
	mkdir -p "$(LIBRARY)"
	R CMD INSTALL --library="$(LIBRARY)" .

test: build
	tools/require test
	cargo test
	$(RSCRIPT) -e 'testthat::test_local(load_package = "installed", reporter = "check")'

# lintr looks names up in the installed package.
lint: build
	tools/require lint
	cargo fmt --all --check
	rustfmt --edition 2024 --check src/checker/src/rules/*/*.rs
	cargo clippy --workspace --all-targets -- -D warnings
	$(RSCRIPT) -e 'lints <- lintr::lint_dir(pattern = "[.]R$$"); print(lints); quit(status = length(lints) > 0)'

bench: build
	R_LIBS="$(LIBRARY)" cargo bench --bench analysis -- $(PACKAGES) -- $(FLAGS)

clean:
	rm -rf target src/*.o src/*.so src/Makevars

# Longer trials than the tests make. TRIAL_R is the Rscript of the R to probe, and KIND is c, cpp, few or ir.
TRIAL_R ?= Rscript
KIND ?= c
SEEDS ?= 1 5000
MUTANT_SEEDS ?= 1001 1150

probes: build
	SEXTANT_R_INCLUDE="$$("$(TRIAL_R)" -e 'cat(R.home("include"))')" cargo test --test api
	$(RSCRIPT) tests/trials/run.R probes "$(TRIAL_R)"
	$(RSCRIPT) tests/trials/run.R collector "$(TRIAL_R)"

generated: build
	$(RSCRIPT) tests/trials/run.R $(KIND) $(SEEDS) target/generated

mutants: build
	$(RSCRIPT) tests/trials/run.R mutants $(MUTANT_SEEDS) target/mutants
