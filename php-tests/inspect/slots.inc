<?php

// Every way to name a slot. In each pair the values are equal, so only the right slot gives the right answer.

namespace App\Slots;

use ZvalScope as Z;

use function ZvalScope\{inspect, refcount, shares};
use function ZvalScope\inspect as look;

require __DIR__ . '/../check.inc';

const KEY = 'bound';
\define('GLOBAL_KEY', 'plain');

// In some modes Xdebug holds the arguments of other functions. That is a real hold.
\define('XDEBUG_HOLD', \extension_loaded('xdebug') && \array_intersect(\xdebug_info('mode'), ['develop', 'trace']) ? 1 : 0);

function pair(): array
{
    $pair = ['plain' => \mt_rand(7, 7), 'bound' => 7, 0 => 7, 1 => 7, 'k1-1' => 7];
    foreach (['bound', 1, 'k1-1'] as $key) {
        \settype($pair[$key], 'int');
    }
    return $pair;
}

class Base
{
    public const KEY = 'bound';
    public static int $bound = 7;
    public static $plain = 7;
    public static $untouched = [7];
    public int $typed = 7;
    public $loose = 7;
    public ?Base $next = null;
    protected $guarded = 7;
    private $hidden = 7;

    public function inBase(): void
    {
        $hidden = &$this->hidden;
        check(true, inspect($this->hidden)->isReference);
        check(false, inspect($this->guarded)->isReference);
        check(true, inspect(self::$bound)->isReference);
        check(false, inspect(static::$plain)->isReference);
        check(null, inspect(pair()[static::KEY])->isReference);
        $pair = pair();
        check(true, inspect($pair[self::KEY])->isReference);
        check(false, inspect($pair[static::KEY])->isReference);
    }
}

class Derived extends Base
{
    public const KEY = 'plain';
    public $hidden = 7;

    public function inDerived(): void
    {
        check(false, inspect($this->hidden)->isReference);
        check(true, inspect(parent::$bound)->isReference);
        check(false, (fn () => inspect($this->guarded))()->isReference);
    }
}

final class Magic implements \ArrayAccess
{
    private $secret = 7;

    public function __construct() { $bound = &$this->secret; }
    public function __get($name) { return 7; }
    public function offsetGet($key): mixed { return 7; }
    public function offsetExists($key): bool { return true; }
    public function offsetSet($key, $value): void {}
    public function offsetUnset($key): void {}
}

function variables(int $parameter, int &$byReference): void
{
    static $static = 7;
    global $global;
    $plain = 7;
    $bound = 7;
    $alias = &$bound;
    check(false, inspect($parameter)->isReference);
    check(2 + XDEBUG_HOLD, inspect($byReference)->reference->refcount);
    check(2, inspect($static)->reference->refcount);
    check(2, inspect($global)->reference->refcount);
    check(2, inspect($GLOBALS['global'])->reference->refcount);
    check(false, inspect($plain)->isReference);
    check(2, inspect($bound)->reference->refcount);
    check(inspect($alias)->reference->address, inspect($bound)->reference->address);
    unset($alias);
    check(1, inspect($bound)->reference->refcount);
    check(true, look($bound)->isReference);
    check(true, Z\inspect($bound)->isReference);
    check(true, inspect(value: $bound)->isReference);
    check(true, \call_user_func('ZvalScope\inspect', $bound)->isReference);
    check(true, call_user_func('ZvalScope\inspect', $bound)->isReference);
    check(true, inspect(...)($bound)->isReference);
    check(true, inspect(...)->__invoke($bound)->isReference);
    check(true, (function () use (&$bound) { return inspect($bound); })()->isReference);
    check(false, (fn () => inspect($bound))()->isReference);
}

function byName(): void
{
    $bound = 7;
    $alias = &$bound;
    $name = 'bound';
    check(true, inspect($$name)->isReference);
}

function elements(int $i, string $key): void
{
    $a = pair();
    $nested = ['x' => [pair()]];
    $keys = ['bound'];
    check(false, inspect($a['plain'])->isReference);
    check(1, inspect($a['bound'])->reference->refcount);
    check(true, inspect($a[$key])->isReference);
    check(false, inspect($a[$i])->isReference);
    check(true, inspect($a[$i + 1])->isReference);
    check(true, inspect($a[($i + 5) % 2])->isReference);
    check(true, inspect($a[\count($a) - 4])->isReference);
    check(true, inspect($a[KEY])->isReference);
    check(false, inspect($a[GLOBAL_KEY])->isReference);
    check(true, inspect($a[Base::KEY])->isReference);
    check(true, inspect($a[$keys[$i]])->isReference);
    check(true, inspect($nested['x'][$i][$key])->isReference);
    $one = $i + 1;
    $digit = (string) $one;
    check(true, inspect($a[$digit])->isReference);
    check(true, inspect($a["k$one-$digit"])->isReference);
    check(true, inspect($a['k1-' . $one])->isReference);

    // No slot, or none that can be told.
    check(null, inspect(7)->isReference);
    check(null, inspect($i + 1)->isReference);
    check(null, inspect(pair()['bound'])->isReference);
    check(null, inspect($i ? $a[0] : $a[1])->isReference);
    check(null, inspect($a[$one ? $i + 1 : $i * 2])->isReference);
    check(null, inspect($a[$i++])->isReference);
    check(null, inspect(...[$a[1]])->isReference);
    check([null], \array_column(\array_map('ZvalScope\inspect', [$a[1]]), 'isReference'));
}

function properties(string $name): void
{
    $object = new Derived();
    $object->next = new Base();
    $typed = &$object->next->typed;
    $static = &Base::$bound;
    $class = Derived::class;
    check(false, inspect($object->typed)->isReference);
    check(false, inspect($object->next->loose)->isReference);
    check([Base::class . '::$typed'], inspect($object->next->typed)->reference->typeSources);
    check(true, inspect($object?->next?->$name)->isReference);
    check([Base::class . '::$bound'], inspect(Derived::$bound)->reference->typeSources);
    check(true, inspect($class::$bound)->isReference);
    check(false, inspect($object::$plain)->isReference);
    check(false, inspect(Base::$untouched[0])->isReference);
    $object->typed = &$typed;
    check(2, \count(inspect($typed)->reference->typeSources));
    $object->inBase();
    $object->inDerived();

    $dynamic = (object) pair();
    $bound = &$dynamic->bound;
    check(true, inspect($dynamic->bound)->isReference);
    check(false, inspect($dynamic->plain)->isReference);

    $magic = new Magic();
    check(null, inspect($magic->secret)->isReference);
    check(null, inspect($magic->missing)->isReference);
    check(null, inspect($magic[0])->isReference);
}

function counts(int $size): void
{
    $a = \range(1, $size);
    check(1, refcount($a));
    $b = $a;
    check(2, refcount($a));
    check(2, inspect($b)->refcount);
    check(true, shares($a, $b));
    check(2 + XDEBUG_HOLD, call_user_func('ZvalScope\refcount', $a));
    check(2 + XDEBUG_HOLD, (new \ReflectionFunction('ZvalScope\refcount'))->invoke($a));
    $c = &$b;
    check(2, refcount($c));
    $b[] = 0;
    check(false, shares($a, $b));
    check(1, refcount($a));
    check(0, refcount(new Base()));
    check(null, refcount($size));
    check(null, refcount('literal'));
    check(null, refcount([]));
    check(false, shares($size, $size));
    check(false, shares(\str_repeat('a', $size), \str_repeat('a', $size)));
}

function loop(): void
{
    $a = pair();
    $wrong = 0;
    for ($i = 0, $k = 0; $i < 200; $i++, $k = 1 - $k) {
        $wrong += inspect($a[$k])->isReference !== ($k === 1);
        $wrong += inspect($i)->isReference !== false;
    }
    check(0, $wrong);
}

function generator(): \Generator
{
    $a = pair();
    yield;
    check(true, inspect($a[1])->isReference);
    check(null, inspect($a[yield])->isReference);
    check(1, refcount($a));
}

$global = 7;
// Often enough for the JIT to compile all of it.
for ($round = 0; $round < 150; $round++) {
    $argument = 7;
    variables(7, $argument);
    byName();
    elements(0, 'bound');
    properties('typed');
    counts(3);
    if ($round < 5) {
        loop();
    }
    $generator = generator();
    $generator->next();
    $generator->send(1);
    $fiber = new \Fiber(function (): void {
        $a = pair();
        \Fiber::suspend();
        check(true, inspect($a[1])->isReference);
        check(1, refcount($a));
    });
    $fiber->start();
    $fiber->resume();
}
echo "$checks checks\n";
