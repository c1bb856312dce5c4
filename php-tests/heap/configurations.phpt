--TEST--
Holders are found under opcache, its JITs and Xdebug
--SKIPIF--
<?php require __DIR__ . '/../check.inc'; if (zend_extension('opcache') === null) die('skip no opcache');
--FILE--
<?php
require __DIR__ . '/../check.inc';

$script = __DIR__ . '/holders.inc';
$plain = explode("\n", run_php('', $script));
$configurations = array_map(with_opcache(...), ['disable', 'function', 'tracing']);
if (zend_extension('xdebug') !== null) {
    $configurations[] = zend_extension('xdebug') . ' -d xdebug.mode=develop';
}
foreach ($configurations as $options) {
    // Xdebug's own holds on the arguments of running calls are real.
    $lines = explode("\n", run_php($options, $script));
    check(count($plain), count($lines), $options);
    foreach ($plain as $index => $line) {
        check($line, substr($lines[$index], 0, strlen($line)), $options);
    }
}
echo "done\n";
--EXPECT--
done
