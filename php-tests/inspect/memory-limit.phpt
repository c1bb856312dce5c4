--TEST--
Reaching memory_limit inside a call is an ordinary fatal error, after which the functions still work
--SKIPIF--
<?php if (getenv('USE_ZEND_ALLOC') === '0') die("skip needs PHP's own allocator");
--INI--
memory_limit=8M
fatal_error_backtraces=0
--FILE--
<?php
$list = range(1, 50);
$graph = ZvalScope\scope();
register_shutdown_function(function () use ($list) {
    ini_set('memory_limit', '32M');
    echo ZvalScope\refcount($list), "\n";
});
for ($texts = array_fill(0, 50_000, null), $i = 0; true; $i++) {
    $texts[$i] = $graph->text();
}
--EXPECTF--
Fatal error: Allowed memory size of 8388608 bytes exhausted %s
3
