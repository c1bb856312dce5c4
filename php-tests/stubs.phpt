--TEST--
The stubs declare exactly what the extension does
--FILE--
<?php
require __DIR__ . '/check.inc';

$script = __DIR__ . '/stubs.inc';
$extension = explode("\n", run_php('', $script));
$stubs = explode("\n", shell_exec(escapeshellarg(PHP_BINARY) . ' -n ' . escapeshellarg($script)));

var_dump(in_array('ZvalScope\dump(mixed value, int depth = 3): void', $extension));
foreach (array_diff($extension, $stubs) as $line) {
    echo "only in the extension: $line\n";
}
foreach (array_diff($stubs, $extension) as $line) {
    echo "only in the stubs: $line\n";
}
--EXPECT--
bool(true)
