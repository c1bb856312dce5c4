--TEST--
Xdebug measures the same coverage while copies are traced
--SKIPIF--
<?php require __DIR__ . '/../check.inc'; if (zend_extension('xdebug') === null) die('skip no Xdebug');
--FILE--
<?php
require __DIR__ . '/../check.inc';

$options = zend_extension('xdebug') . ' -d xdebug.mode=coverage';
[, $alone] = json_decode(run_php($options, __DIR__ . '/coverage.inc'));
[$copies, $together] = json_decode(run_php("$options -d zvalscope.trace_copies=1", __DIR__ . '/coverage.inc'));
var_dump($copies, in_array(15, $alone), $together === $alone);
echo run_php("$options -d zvalscope.trace_copies=1", __DIR__ . '/constructs.inc');
--EXPECT--
int(50)
bool(true)
bool(true)
118 checks
