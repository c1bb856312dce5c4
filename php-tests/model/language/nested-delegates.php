<?php

// A generator in the middle of a chain delegates again, to one that has started and to one that has not.

function letters(string $prefix)
{
    yield "{$prefix}a";
    yield "{$prefix}b";
}

function middle()
{
    yield from letters('1');
    $started = letters('2');
    $started->valid();
    yield from $started;
    yield 'c';
    yield from ['d'];
}

function outer(Generator $inner)
{
    yield from $inner;
}

foreach (outer(middle()) as $letter) {
    echo $letter;
}

$shared = outer(letters('3'));
$top = outer($shared);
echo $top->current();
$shared->next();
echo $shared->current();
