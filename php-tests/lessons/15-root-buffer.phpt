--TEST--
Lesson 15: a count that falls without reaching 0 buffers the value
--FILE--
<?php
use function ZvalScope\{inspect};

function show(ZvalScope\Gc $gc): void
{
    printf("%s, %s\n", $gc->color, $gc->isBuffered ? "buffered at $gc->rootIndex" : 'not buffered');
}

$array = range(1, 3);
$other = $array;
show(inspect($array)->gc);
unset($other);
show(inspect($array)->gc);
unset($array);

require __DIR__ . '/../../examples/15-root-buffer.php';
?>
--EXPECT--
black, not buffered
purple, buffered at 1
roots: 1
roots: 0, threshold: 10001
the first run came with root number 10001
