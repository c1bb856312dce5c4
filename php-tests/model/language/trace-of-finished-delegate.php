<?php

class Witness
{
    public function __destruct()
    {
        debug_print_backtrace();
    }
}
function inner()
{
    $witness = new Witness();
    yield 1;
}
function outer($depth)
{
    yield from $depth ? outer($depth - 1) : inner();
}
foreach ([inner(), outer(0), outer(2)] as $generator) {
    foreach ($generator as $value) {
    }
}
