<?php
function &same(&$value)
{
    return $value;
}
function copy_of($value)
{
    return $value;
}
$a = array("x");
$b = same($a);
$c = &same($a[0]);
$d = &copy_of($b);
$e = $d ? $b : null;
$f = $g = $c;
same(same($a));
debug_zval_dump($a[0], $b, array(&$b));
$make = function () {
    static $n = 0;
    return ++$n;
};
$twin = clone $make;
echo $make(), $make(), $twin(), "\n";
