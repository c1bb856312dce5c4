--TEST--
Requests on eight threads of one process all get the same answers
--SKIPIF--
<?php
if (!PHP_ZTS) die('skip this PHP is not thread-safe');
if (!is_file(dirname(PHP_BINARY) . '/php-config') || !shell_exec('command -v cc')) die('skip needs php-config and cc');
?>
--FILE--
<?php
require __DIR__ . '/../check.inc';

$server = tempnam(sys_get_temp_dir(), 'zvalscope');
$includes = trim(shell_exec(escapeshellarg(dirname(PHP_BINARY) . '/php-config') . ' --includes'));
passthru("cc -shared -fPIC -D_GNU_SOURCE $includes -o $server " . escapeshellarg(__DIR__ . '/threads.c') . ' 2>&1');

$serve = escapeshellarg('serve_on_eight_threads($argv[1], 50);') . ' ' . escapeshellarg(__DIR__ . '/threads-request.inc');
// run-tests.php turns protect_memory on, with which opcache itself crashes on several threads.
foreach (['', with_opcache('disable') . ' -d opcache.protect_memory=0'] as $options) {
    $lines = [];
    exec(php_command() . " -d extension=$server -d zvalscope.trace_copies=1 $options -r $serve 2>&1", $lines, $status);
    $counts = array_count_values($lines);
    ksort($counts);
    foreach ($counts as $line => $count) {
        echo "$count: $line\n";
    }
    echo "status $status\n";
}
unlink($server);
?>
--EXPECTF--
%d: ["Agrees",true,4]
400: [[2,true,true,"array(2) (refcount 2, %d bytes, packed)\n  [0] = 1\n  [1] = 2\n",true,true,1],[1,true,3,true,1,"Registry::$items['kept']",true],[false,1,100,true]]
status 0
%d: ["Agrees",true,4]
400: [[2,true,true,"array(2) (refcount 2, %d bytes, packed)\n  [0] = 1\n  [1] = 2\n",true,true,1],[1,true,3,true,1,"Registry::$items['kept']",true],[false,1,100,true]]
status 0
