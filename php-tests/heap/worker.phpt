--TEST--
The hunt in docs/finding-a-leak.md goes as the page shows
--SKIPIF--
<?php
foreach (['Messenger', 'EventDispatcher'] as $component) {
    is_dir("/usr/share/php/Symfony/Component/$component") or die("skip needs Symfony's $component");
}
if (getenv('USE_ZEND_ALLOC') === '0') die('skip needs memory_limit');
--FILE--
<?php
require __DIR__ . '/../check.inc';

mkdir($folder = sys_get_temp_dir() . '/' . uniqid('zvalscope'));
chdir($folder);
mkdir('snapshots');
run_php('-d memory_limit=32M -d zvalscope.oom_snapshot_dir=snapshots', __DIR__ . '/worker.inc');
shell_exec(php_command() . ' ' . escapeshellarg(__DIR__ . '/worker.inc') . ' snapshots');

// Sizes, and so the smaller lines, differ between builds of PHP. The lines that name the leak must not.
$findings = fn (string $output) => array_values(preg_replace(
    ['/[\d.]+ [KM]B|\d,\d{3}/', '/ +/'],
    ['N', ' '],
    preg_grep('/worker\.inc:38|held like|instances/', explode("\n", $output)),
));
preg_match_all('/^\$ zvalscope (.*?)\n(.*?)```/ms', file_get_contents(__DIR__ . '/../../docs/finding-a-leak.md'), $examples, PREG_SET_ORDER);
foreach ($examples as [, $arguments, $shown]) {
    $output = shell_exec(php_command() . ' ' . escapeshellarg(__DIR__ . '/../../bin/zvalscope') . " $arguments");
    check($findings($shown), $findings($output));
    echo count($findings($output)), " lines name it\n";
}

array_map('unlink', glob('snapshots/*'));
rmdir('snapshots');
chdir(__DIR__);
rmdir($folder);
--EXPECT--
1 lines name it
1 lines name it
3 lines name it
