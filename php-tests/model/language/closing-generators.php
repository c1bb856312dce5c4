<?php

class Witness implements IteratorAggregate
{
    public function getIterator(): Generator
    {
        yield 1;
        throw new Exception();
    }

    public function __destruct()
    {
        echo "gone\n";
    }
}

function guarded()
{
    try {
        foreach ([new Witness(), new Witness()] as $key => $_) {
            max(new Witness(), yield $key);
        }
    } finally {
        echo "finally\n";
    }
}

function delegating()
{
    max(new stdClass(), yield from new Witness());
}

guarded()->current();
try {
    iterator_to_array(delegating());
} catch (Exception) {
    echo "caught\n";
}
