--TEST--
Xdebug adds no hold and no root to our calls, in any mode
--SKIPIF--
<?php require __DIR__ . '/../check.inc'; if (zend_extension('xdebug') === null) die('skip no Xdebug');
--FILE--
<?php
require __DIR__ . '/../check.inc';

$folder = sys_get_temp_dir() . '/' . uniqid('zvalscope');
mkdir($folder);
foreach (['off', 'develop', 'coverage', 'debug', 'gcstats', 'profile', 'trace'] as $mode) {
    // In debug mode, starting would look for an IDE.
    $start = $mode === 'debug' ? 'no' : 'yes';
    $options = zend_extension('xdebug') . " -d xdebug.mode=$mode -d xdebug.start_with_request=$start -d xdebug.output_dir=$folder";
    echo "$mode: ", trim(run_php($options, __DIR__ . '/slots.inc')), ', ', run_php($options, __DIR__ . '/undisturbed.inc');
}
array_map('unlink', glob("$folder/*"));
rmdir($folder);
--EXPECT--
off: 12905 checks, 156 checks
develop: 12905 checks, 156 checks
coverage: 12905 checks, 156 checks
debug: 12905 checks, 156 checks
gcstats: 12905 checks, 156 checks
profile: 12905 checks, 156 checks
trace: 12905 checks, 156 checks
