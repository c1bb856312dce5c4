--TEST--
Lesson 11: a returned reference binds a variable to an element
--FILE--
<?php
use function ZvalScope\{inspect};

require __DIR__ . '/../../examples/11-returning-a-reference.php';

var_dump(inspect($node)->reference->address === inspect($tree['left'])->reference->address);
var_dump(inspect($node)->reference->refcount, inspect($tree['right'])->isReference, inspect($result)->reference->refcount);
?>
--EXPECTF--
10

Notice: Only variable references should be returned by reference in %s on line 11
42
bool(true)
int(2)
bool(false)
int(1)
