--TEST--
Lesson 2: what is counted
--FILE--
<?php
use function ZvalScope\{inspect};

require __DIR__ . '/../../examples/02-what-is-counted.php';

foreach (['null', 'bool', 'float', 'interned', 'immutable', 'string', 'array', 'object', 'resource'] as $name) {
    $zval = inspect($$name);
    printf("%s: %s %s\n", $name, $zval->type, json_encode([$zval->isRefcounted, $zval->refcount]));
}
var_dump(inspect($interned)->isInterned, inspect($immutable)->isImmutable);
var_dump(inspect($int)->refcount, inspect($int)->reference->refcount);
?>
--EXPECTF--
%a
null: null [false,null]
bool: bool [false,null]
float: float [false,null]
interned: string [false,null]
immutable: array [false,null]
string: string [true,1]
array: array [true,1]
object: object [true,1]
resource: resource [true,1]
bool(true)
bool(true)
NULL
int(2)
