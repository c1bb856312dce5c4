--TEST--
Every place that can keep an object is named
--FILE--
<?php
require __DIR__ . '/holders.inc';
--EXPECT--
global: $global
shared array: $list['a'][-1] | $copy['a'][-1]
reference: $target | $alias
local: local(): $local
dynamic variable: dynamic(): $made
variable of eval: includes(): $inner
$this of a call: Payload::method(): $this
extra argument: extra(): {argument 2}
temporary: temporary(): {temporary of line N}[0]
prepared call: prepared(): {argument 1}
foreach: loop(): {foreach on line N}[1]
finally: pending(): {pending return value}
argument of an internal function: iterator_apply(): {argument 1}{storage}[0]
static property: Base::$shared
static variable: memo(): static $memo['key']
static variable of a method: Derived::memo(): static $memo
constant: CONSTANT[0]
enum case: Suit::Hearts
capture: $captures{closure at holders.inc:N captures $captured}
bound $this: $bound{closure at holders.inc:N binds $this}
first-class callable: $method{closure at holders.inc:N binds $this}
suspended generator: $suspended{generator generate(): $own}
running generator: generate(): $own
fresh generator: $fresh{generator fresh(): $argument}
yield from: $outer{generator delegate(): yield from}{generator generate(): $own}
call frozen in a generator: $frozen{generator freeze(): argument 1}
yielded value: $yields{generator yields(): current value}
running fiber: waits(): $own
suspended fiber: $fiber{waits(): $own}
trace: $exception->trace[0]['args'][0]
SplObjectStorage: $storage[0]
SplObjectStorage data: $storage{attached data}
ArrayObject: $arrayObject{storage}['key']
SplQueue: $queue[0]
SplFixedArray: $fixed[1]
SplMinHeap: $heap[0]
SplPriorityQueue: $priorities[0]
ReflectionObject: $reflection{internal state}
WeakMap value: $map{WeakMap value}
WeakMap key: $key
private property: $hidden->secret
dynamic property: $plain->dynamic
stream context: $context{options}['own']['option']
autoloader: {autoloaders}[0]
autoloader closure: {autoloaders}{$this} | {autoloaders}[1]{closure at holders.inc:N binds $this}
shutdown argument: {shutdown functions}[0]{argument 1}
shutdown callback: {shutdown functions}[1]
tick argument: {tick functions}[0]{argument 1}
output handler: {output handlers}[0]{closure at holders.inc:N captures $payload}
saved error handler: {error handlers}[1]
exception handler: {exception handlers}[1]
unknown: {unknown holder}
