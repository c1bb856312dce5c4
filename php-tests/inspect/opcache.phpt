--TEST--
The answers hold, and nothing is disturbed, under opcache and both of its JITs
--SKIPIF--
<?php require __DIR__ . '/../check.inc'; if (zend_extension('opcache') === null) die('skip no opcache');
--FILE--
<?php
require __DIR__ . '/../check.inc';

foreach (['disable', 'function', 'tracing'] as $jit) {
    foreach (['slots', 'undisturbed', 'optimised'] as $script) {
        echo "$jit $script: ", run_php(with_opcache($jit), __DIR__ . "/$script.inc");
    }
}
--EXPECT--
disable slots: 12905 checks
disable undisturbed: 156 checks
disable optimised: 305 checks, JIT off
function slots: 12905 checks
function undisturbed: 156 checks
function optimised: 305 checks, JIT on
tracing slots: 12905 checks
tracing undisturbed: 156 checks
tracing optimised: 305 checks, JIT on
