--TEST--
Lesson 10: arguments before, during and after a call
--FILE--
<?php
use function ZvalScope\{inspect};

function show(string $moment, ZvalScope\Zval $zval): void
{
    printf("%s: array %d, reference %s\n", $moment, $zval->refcount, $zval->reference->refcount ?? 'none');
}
function byValue(array $list): void
{
    show('by value', inspect($list));
    $list[] = 1;
    show('written', inspect($list));
}
function byReference(array &$list): void
{
    show('by reference', inspect($list));
    $list[] = 1;
    show('written', inspect($list));
}

$a = range(1, 3);
show('before', inspect($a));
byValue($a);
show('after', inspect($a));
$address = inspect($a)->address;
byReference($a);
show('after', inspect($a));
var_dump(inspect($a)->address === $address, count($a));
?>
--EXPECT--
before: array 1, reference none
by value: array 2, reference none
written: array 1, reference none
after: array 1, reference none
by reference: array 1, reference 2
written: array 1, reference 2
after: array 1, reference 1
bool(true)
int(4)
