# PHP_CONFIG picks the PHP to build for and to run. PROFILE=dev builds faster and runs slower.
PHP_CONFIG ?= php-config
PROFILE ?= release
TESTS ?= php-tests
BENCHES ?= $(wildcard benches/*.php)
PROGRAMS ?= 100000
SEED ?= 1
BINDIR ?= /usr/local/bin

# All of these are expanded late, because `demo` and `test` may have to install PHP first.
PHP = $(shell $(PHP_CONFIG) --php-binary)
EXTENSION_DIR = $(shell $(PHP_CONFIG) --extension-dir)
# One target folder per PHP, or their headers get mixed.
TARGET = target/php-$(shell $(PHP_CONFIG) --version)
CARGO = PHP=$(PHP) PHP_CONFIG=$(shell command -v $(PHP_CONFIG)) CARGO_TARGET_DIR=$(TARGET) cargo
EXTENSION = $(CURDIR)/modules/zvalscope.so
RUN_TESTS = NO_INTERACTION=1 $(PHP) -n \
	$(firstword $(wildcard $(EXTENSION_DIR)/build/run-tests.php $(shell $(PHP_CONFIG) --prefix)/lib/php/build/run-tests.php)) \
	-p $(PHP) -n -d "extension=$(EXTENSION)" -j$(shell getconf _NPROCESSORS_ONLN) -q --show-diff --set-timeout 600
ZVALSCOPE = $(PHP) -n -d "extension=$(EXTENSION)" "$(CURDIR)/bin/zvalscope"
PROVIDE = PHP_CONFIG=$(PHP_CONFIG) tools/provide
DIST = zvalscope-$(shell sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)

.PHONY: build loadable demo test test-rust test-php test-valgrind test-install test-random test-snapshots php-src conformance bench pictures lint install uninstall dist clean
.NOTPARALLEL:

build:
	@$(PROVIDE) --check build
	$(CARGO) build --locked --profile $(PROFILE)
	@mkdir -p modules && install $(TARGET)/$(subst dev,debug,$(PROFILE))/libzvalscope.so modules/zvalscope.so

# PHP only warns about an extension that it cannot load, and tests that need one are then skipped.
loadable:
	@$(PHP) -n -d "extension=$(EXTENSION)" -r 'exit(extension_loaded("zvalscope") ? 0 : 1);' \
		|| { echo "modules/zvalscope.so is not built for $(PHP): run make first." >&2; exit 1; }

provide-%:
	@$(PROVIDE) $*

demo: provide-build build loadable
	@tools/demo $(PHP) "$(EXTENSION)"

test: provide-build provide-test test-rust test-php

test-rust:
	$(CARGO) test --locked $(FILTER)

test-php: build loadable
	$(RUN_TESTS) $(TESTS)

# With -m, run-tests.php sets USE_ZEND_ALLOC=0 and fails a test about which valgrind has anything to say.
test-valgrind: provide-build provide-valgrind build loadable
	VALGRIND_OPTS='--trace-children-skip=*/chrom*,*/node,*/perl,*/callgrind_annotate' $(RUN_TESTS) -d pcre.jit=0 -m $(TESTS)

php-src:
	@test -d "$(PHP_SRC)/Zend/tests" || { echo "Set PHP_SRC to a checkout of php-src 8.4.2." >&2; exit 2; }

# Status 3 says only that something is unsupported.
conformance: php-src build loadable
	@cd "$(PHP_SRC)" && $(ZVALSCOPE) verify $$(cat "$(CURDIR)/php-tests/php-src-tests.txt") || test $$? = 3

test-snapshots: php-src build loadable
	@cd "$(PHP_SRC)" && $(PHP) -n "$(CURDIR)/php-tests/php-src/snapshots.php" "$(EXTENSION)" $$(cat "$(CURDIR)/php-tests/php-src-tests.txt")

test-random: build loadable
	$(ZVALSCOPE) random --count=$(PROGRAMS) --seed=$(SEED)

test-install: dist
	tools/test-install $(PHP_CONFIG) "$(CURDIR)/dist/$(DIST).tar.gz"

bench: build loadable
	@set -e; for bench in $(BENCHES); do \
		echo "== $$bench"; $(PHP) -n -d "extension=$(EXTENSION)" -d memory_limit=-1 $$bench; echo; \
	done

pictures: build loadable
	$(PHP) -n -d "extension=$(EXTENSION)" docs/images/leftover-reference.php > docs/images/leftover-reference.svg

# phpcs takes a file without a suffix only from standard input.
lint:
	@$(PROVIDE) --check lint
	cargo fmt --check
	$(CARGO) clippy --locked --all-targets -- -D warnings
	phpcs
	phpcs --standard=php-tests/phpcs.xml
	$(foreach command,$(wildcard bin/*),phpcs --stdin-path=$(command).php - < $(command))

# Under sudo there is usually no cargo, and what `make` has built is installed as it is.
install: $(if $(shell command -v cargo),build) loadable
	install -d "$(DESTDIR)$(EXTENSION_DIR)" "$(DESTDIR)$(BINDIR)"
	install -m 644 modules/zvalscope.so "$(DESTDIR)$(EXTENSION_DIR)"
	sed '1s|.*|#!$(PHP)|' bin/zvalscope > "$(DESTDIR)$(BINDIR)/zvalscope"
	chmod 755 "$(DESTDIR)$(BINDIR)/zvalscope"
	@printf '\nInstalled. Add this line to your php.ini (`$(PHP) --ini` shows where it is):\n\n    extension=zvalscope\n\n'

uninstall:
	rm -f "$(DESTDIR)$(EXTENSION_DIR)/zvalscope.so" "$(DESTDIR)$(BINDIR)/zvalscope"

dist:
	@mkdir -p dist
	git archive --prefix=$(DIST)/ --output=dist/$(DIST).tar.gz HEAD

clean:
	rm -rf target modules dist
