<?php

// Rules that PHP changed in a patch release. The model must follow whichever holds on this PHP.

function attempt(Closure $work)
{
    try {
        var_dump($work());
    } catch (Throwable $error) {
        echo $error->getMessage(), "\n";
    }
}

abstract class Shape
{
    protected $sides = 0;
}
class Square extends Shape
{
    protected $sides = 4;
}
class Triangle extends Shape
{
    protected $sides = 3;

    public static function sidesOf(Shape $other)
    {
        return $other->sides;
    }
}
attempt(fn () => Triangle::sidesOf(new Square()));

function numbered()
{
    yield '7' => 'seven';
}
function collect(...$all)
{
    return $all;
}
attempt(fn () => collect(...numbered()));

function login(#[SensitiveParameter] ...$secrets)
{
    return debug_backtrace()[0]['args'];
}
attempt(fn () => count(login('first', password: 'second')));

spl_autoload_register(function ($class) {
    echo "loading '$class'\n";
});
attempt(fn () => class_exists('\\'));

$squares = [new Square(), new Square(), new Square()];
attempt(fn () => array_unique($squares, SORT_NATURAL));

$names = ['missing'];
$names[0] = &$names;
attempt(fn () => compact($names, $names));
