--TEST--
Hitting memory_limit saves a snapshot with the running frames, and logs its path
--SKIPIF--
<?php if (getenv('USE_ZEND_ALLOC') === '0') die('skip needs memory_limit');
--FILE--
<?php
require __DIR__ . '/../check.inc';

mkdir($folder = sys_get_temp_dir() . '/' . uniqid('zvalscope'));
function exhaust(string $item, string $options): string
{
    $code = "function fill() { \$items = []; while (true) \$items[] = $item; } fill();";
    $settings = "-d memory_limit=4M -d display_errors=1 -d error_log= $options";
    return shell_exec(php_command() . " $settings -r " . escapeshellarg($code) . ' 2>&1');
}

$setting = "-d zvalscope.oom_snapshot_dir=$folder";
$runs = array_map(fn ($item) => [$item, $setting], [
    'str_repeat("x", 1000)', 'new SplQueue()', 'new SplMinHeap()', 'fn () => $item', '(function () { yield; })()',
    '[new stdClass(), "n" . count($items)]', 'json_decode(\'{"a":[{"bb":"cc"}]}\')', 'new Exception()',
]);
if (zend_extension('xdebug') !== null) {
    $runs[] = ['new stdClass()', zend_extension('xdebug') . " $setting"];
}
foreach ($runs as [$item, $options]) {
    $output = exhaust($item, $options);
    check(1, preg_match('/memory_limit was hit; saved a heap snapshot to (\S+).*Allowed memory size/s', $output, $match), $output);
    check(0600, fileperms($match[1]) & 0777);
    check('fill(): $items', (string) ZvalScope\Snapshot::load($match[1])->largest(1)[0]->holders()[0], $item);
    unlink($match[1]);
}
check(false, str_contains(exhaust('[count($items)]', ''), 'zvalscope'));
rmdir($folder);
echo exhaust('[count($items)]', $setting);
--EXPECTF--
zvalscope: memory_limit was hit; cannot save %s.heapsnapshot: No such file or directory (os error 2)
%AAllowed memory size of 4194304 bytes exhausted%A
