--TEST--
Chrome DevTools loads a saved snapshot and finds the same retained sizes
--SKIPIF--
<?php if (!is_dir(__DIR__ . '/../../target/node_modules/chrome-devtools-mcp')) die('skip .ci/run installs the loader');
--FILE--
<?php
require __DIR__ . '/../check.inc';

$workload = fn (string $name) => (require __DIR__ . "/../../benches/workloads/$name.php")(1000);
$live = array_map($workload, ['entities', 'rows', 'closures', 'chain']);
$shared = [&$live[1], $live[0][0]];
$map = new WeakMap();
$map[$live[2]] = [new ArrayObject([str_repeat('x', 5000)])];
$weak = WeakReference::create($live[3]);
($fiber = new Fiber(function () { $held = range(1, 1000); Fiber::suspend(); }))->start();
$garbage = array_pop($live[0]);
unset($garbage);

$snapshot = ZvalScope\snapshot();
$snapshot->save($file = sys_get_temp_dir() . '/' . uniqid('zvalscope') . '.heapsnapshot');
$ours = array_map(fn ($node) => [$node->name, $node->bytes, $node->retainedBytes], $snapshot->largest(PHP_INT_MAX));
$script = __DIR__ . '/devtools.mjs';
$command = ['node', '--import', $script, $script, __DIR__ . '/../../target/node_modules/chrome-devtools-mcp', $file];
$theirs = json_decode(shell_exec(implode(' ', array_map(escapeshellarg(...), $command))));
unlink($file);
sort($ours);
sort($theirs);
check($ours, $theirs);
var_dump(count($ours) > 2000, $snapshot->garbageBytes > 0);
--EXPECT--
bool(true)
bool(true)
