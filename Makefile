# PHP_CONFIG picks the PHP to build for and to run. PROFILE=dev builds faster and runs slower.
PHP_CONFIG ?= php-config
PROFILE ?= release
TESTS ?= php-tests

PHP = $(shell $(PHP_CONFIG) --php-binary)
# One target folder per PHP, or their headers get mixed.
TARGET = target/php-$(shell $(PHP_CONFIG) --version)
CARGO = PHP=$(PHP) PHP_CONFIG=$(shell command -v $(PHP_CONFIG)) CARGO_TARGET_DIR=$(TARGET) cargo
EXTENSION = $(CURDIR)/modules/zvalscope.so
RUN_TESTS = $(firstword $(wildcard $(shell $(PHP_CONFIG) --extension-dir)/build/run-tests.php \
	$(shell $(PHP_CONFIG) --prefix)/lib/php/build/run-tests.php))

.PHONY: build test test-rust test-php lint

build:
	$(CARGO) build --locked --profile $(PROFILE)
	@install -D $(TARGET)/$(subst dev,debug,$(PROFILE))/libzvalscope.so $(EXTENSION)

test: test-rust test-php

test-rust:
	$(CARGO) test --locked $(FILTER)

test-php: build
	NO_INTERACTION=1 $(PHP) -n $(RUN_TESTS) -p $(PHP) -n -d extension=$(EXTENSION) -j2 -q --show-diff $(TESTS)

lint:
	cargo fmt --check
	$(CARGO) clippy --locked --all-targets -- -D warnings
