--TEST--
Lesson 20: the collector frees what counting cannot
--FILE--
<?php
use function ZvalScope\{inspect};

$ring = new stdClass();
$ring->self = $ring;
$watch = WeakReference::create($ring);
unset($ring);

$survivor = $watch->get();
printf("still alive: held by itself and \$survivor, refcount %d\n", inspect($survivor)->refcount);
unset($survivor);

require __DIR__ . '/../../examples/20-myth-cycles-are-never-freed.php';
var_dump($watch->get());
?>
--EXPECT--
still alive: held by itself and $survivor, refcount 2
no variable holds it
destroyed
collected: 2
NULL
