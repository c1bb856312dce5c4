--TEST--
A script that crashes PHP is reported as that
--SKIPIF--
<?php if (getenv('USE_ZEND_ALLOC') === '0') die('skip valgrind sets the size of the stack itself'); ?>
--FILE--
<?php
require __DIR__ . '/command.inc';
// PHP frees a list by recursion, which a small stack cannot hold.
$folder = folder(['list.php' => '<?php
    class Link { public $next; }
    for ($i = 0; $i < 10_000; $i++) { $link = new Link; $link->next = $list ?? null; $list = $link; }
    $link = $list = null;
']);
$command = array_map('escapeshellarg', [PHP_BINARY, '-n', __DIR__ . '/../../bin/zvalscope', 'verify', 'list.php']);
passthru('cd ' . escapeshellarg($folder) . '; ulimit -c 0; ulimit -s 512; ' . implode(' ', $command) . ' 2>&1', $status);
echo "status $status\n";
?>
--EXPECT--
zvalscope: list.php: PHP itself crashed (Segmentation fault) on line 4
1 script could not be checked
0 agree, 0 diverge, 0 unsupported
status 2
