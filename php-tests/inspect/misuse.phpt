--TEST--
Bad arguments throw, and results cannot be made, changed, cloned or serialised
--FILE--
<?php
namespace ZvalScope;

$zval = inspect([]);
$misuses = [
    fn () => inspect(),
    fn () => shares(1, 2, 3),
    fn () => dump(1, -1),
    fn () => scope(depth: 'deep'),
    fn () => new Zval(),
    fn () => (new \ReflectionClass(Graph::class))->newInstanceWithoutConstructor(),
    fn () => $zval->bytes = 1,
    fn () => $zval->extra = 1,
    fn () => clone $zval,
    fn () => serialize($zval),
    fn () => unserialize('O:15:"ZvalScope\Graph":0:{}'),
];
foreach ($misuses as $misuse) {
    try {
        $misuse();
    } catch (\Throwable $error) {
        echo $error::class, ': ', $error->getMessage(), "\n";
    }
}
dump(depth: '0', value: 1);
--EXPECTF--
ArgumentCountError: ZvalScope\inspect() expects exactly 1 argument, 0 given
ArgumentCountError: ZvalScope\shares() expects exactly 2 arguments, 3 given
ValueError: ZvalScope\dump(): Argument #2 ($depth) must be greater than or equal to 0
TypeError: ZvalScope\scope(): Argument #1 ($depth) must be of type int, string given
Error: ZvalScope\Zval is a result and cannot be constructed
ReflectionException: Class ZvalScope\Graph is an internal class marked as final %s
Error: Cannot modify readonly property ZvalScope\Zval::$bytes
Error: Cannot create dynamic property ZvalScope\Zval::$extra
Error: Trying to clone an uncloneable object of class ZvalScope\Zval
Exception: Serialization of 'ZvalScope\Zval' is not allowed
Exception: Unserialization of 'ZvalScope\Graph' is not allowed
1
