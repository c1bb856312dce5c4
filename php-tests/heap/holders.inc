<?php

use function ZvalScope\{holders, refcount};

final class Payload
{
    public static WeakReference $last;

    public function __construct() { self::$last = WeakReference::create($this); }
    public function method(): void { show('$this of a call'); }
    public function closure(): Closure { return function () {}; }
    public function __invoke(): void {}
}

/** Prints the chains of the newest Payload, which must account for its whole refcount. */
function show(string $place): int
{
    $chains = holders(Payload::$last->get());
    $missing = refcount(Payload::$last->get()) > count($chains) ? ' and more' : '';
    echo "$place: ", preg_replace('/(line |inc:)\d+/', '$1N', implode(' | ', $chains)), "$missing\n";
    return 0;
}

$global = new Payload();
show('global');
$list = ['a' => [-1 => new Payload()]];
$copy = $list;
show('shared array');
$target = new Payload();
$alias = &$target;
show('reference');

function local(): void { $local = new Payload(); show('local'); }
local();
function dynamic(string $name): void { $$name = new Payload(); show('dynamic variable'); }
dynamic('made');
function includes(): void { eval('$inner = new Payload(); show("variable of eval");'); }
includes();
(new Payload())->method();
function extra(): void { show('extra argument'); }
extra(1, new Payload());
function temporary(): array { return [new Payload(), show('temporary')]; }
temporary();
function prepared(): void { two(new Payload(), two(1, show('prepared call'))); }
function two(mixed $a, mixed $b): bool { return true; }
prepared();
function loop(): void { foreach ([0, new Payload()] as $item) { show('foreach'); break; } }
loop();
function pending(): Payload { try { return new Payload(); } finally { show('finally'); } }
pending();
iterator_apply(new ArrayIterator([new Payload()]), fn () => show('argument of an internal function'));

class Base { protected static $shared; }
class Derived extends Base
{
    public static function fill(): void { static::$shared = new Payload(); }
    public function memo(): void { static $memo; $memo = new Payload(); }
}
Derived::fill();
show('static property');
function memo(): void { static $memo = []; $memo['key'] = new Payload(); }
memo();
show('static variable');
(new Derived())->memo();
show('static variable of a method');
define('CONSTANT', [new Payload()]);
show('constant');
enum Suit { case Hearts; }
echo 'enum case: ', implode(' | ', holders(Suit::Hearts)), "\n";

$captures = (function () { $captured = new Payload(); return function () use ($captured) {}; })();
show('capture');
$bound = (new Payload())->closure();
show('bound $this');
$method = (new Payload())->method(...);
show('first-class callable');

function generate(bool $show): Generator { $own = new Payload(); $show && show('running generator'); yield; }
($suspended = generate(false))->current();
show('suspended generator');
generate(true)->current();
function fresh(Payload $argument): Generator { yield; }
$fresh = fresh(new Payload());
show('fresh generator');
function delegate(): Generator { yield from generate(false); }
($outer = delegate())->current();
show('yield from');
function freeze(): Generator { two(new Payload(), two(yield, yield)); }
($frozen = freeze())->current();
show('call frozen in a generator');
function yields(): Generator { yield new Payload(); }
($yields = yields())->current();
show('yielded value');
function waits(): void { $own = new Payload(); show('running fiber'); Fiber::suspend(); }
($fiber = new Fiber('waits'))->start();
show('suspended fiber');

ini_set('zend.exception_ignore_args', '0');
function fails(): Exception { return new Exception(); }
$exception = fails(new Payload());
show('trace');

$storage = new SplObjectStorage();
$storage[new Payload()] = 1;
show('SplObjectStorage');
$storage[new stdClass()] = new Payload();
show('SplObjectStorage data');
$arrayObject = new ArrayObject(['key' => new Payload()]);
show('ArrayObject');
$queue = new SplQueue();
$queue[] = new Payload();
show('SplQueue');
$fixed = SplFixedArray::fromArray([1, new Payload()]);
show('SplFixedArray');
($heap = new SplMinHeap())->insert(new Payload());
show('SplMinHeap');
($priorities = new SplPriorityQueue())->insert(new Payload(), 1);
show('SplPriorityQueue');
$reflection = new ReflectionObject(new Payload());
show('ReflectionObject');
$map = new WeakMap();
$map[$global] = new Payload();
show('WeakMap value');
$map[$key = new Payload()] = 1;
show('WeakMap key');

$hidden = new class (new Payload()) {
    public function __construct(private Payload $secret) {}
    public function __debugInfo(): array { throw new Error('user code ran'); }
};
show('private property');
$plain = (object) ['dynamic' => new Payload()];
show('dynamic property');
$context = stream_context_create(['own' => ['option' => new Payload()]]);
show('stream context');

spl_autoload_register([new Payload(), 'closure']);
show('autoloader');
spl_autoload_register((new Payload())->closure());
show('autoloader closure');
register_shutdown_function('is_object', new Payload());
show('shutdown argument');
register_shutdown_function([new Payload(), '__invoke']);
echo 'shutdown callback: ', substr(implode(' | ', holders(Payload::$last->get())), 0, 23), "\n";
register_tick_function('is_object', new Payload());
show('tick argument');
ob_start((static fn (Payload $payload) => static fn (string $text) => $payload ? $text : '')(new Payload()));
show('output handler');
set_error_handler(new Payload());
set_error_handler(null);
show('saved error handler');
set_exception_handler(new Payload());
show('exception handler');
set_exception_handler(null);

// An operand that is being used belongs to no slot.
$magic = new class { public function __set(string $name, mixed $value): void { unset($value); show('unknown'); } };
$magic->property = new Payload();
