--TEST--
Lesson 3: what is copied on write, and what is collected
--FILE--
<?php
use function ZvalScope\{inspect, shares};

require __DIR__ . '/../../examples/03-copied-and-collected.php';

$resource = fopen('php://memory', 'r');
foreach (['string', 'array', 'object', 'resource'] as $name) {
    $zval = inspect($$name);
    printf("%s: copyable %d, collectable %d, type flags %02b\n", $name, $zval->isCopyable, $zval->isCollectable, $zval->typeFlags);
}
var_dump(shares($array, $otherArray), $object->seen, inspect($object)->gc->isBuffered);
?>
--EXPECT--
roots after a string lost a holder: 0
roots after an object lost a holder: 1
string: copyable 1, collectable 0, type flags 01
array: copyable 1, collectable 1, type flags 11
object: copyable 0, collectable 1, type flags 11
resource: copyable 0, collectable 0, type flags 01
bool(false)
bool(true)
bool(true)
