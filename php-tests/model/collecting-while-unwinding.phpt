--TEST--
A destructor may start the collector while an exception frees a frame's temporaries
--SKIPIF--
<?php if (PHP_VERSION_ID >= 80300 && PHP_VERSION_ID < 80428 || PHP_VERSION_ID >= 80500 && PHP_VERSION_ID < 80513) die('skip this PHP may read freed memory'); ?>
--FILE--
<?php
require __DIR__ . '/../verify/command.inc';
show('<?php
    class Sweeper { function __destruct() { gc_collect_cycles(); } }
    try { $pair = [range(1, 3), [new Sweeper, missing()]]; } catch (Error) {}');
?>
--EXPECTF--
agrees: %s
