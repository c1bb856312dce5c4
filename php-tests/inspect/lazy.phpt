--TEST--
Looking runs no hook and no lazy initialiser
--SKIPIF--
<?php if (PHP_VERSION_ID < 80400) die('skip needs property hooks and lazy objects');
--FILE--
<?php
use function ZvalScope\{dump, inspect, refcount, scope};

class Account
{
    public int $plain = 1;
    public int $backed = 1 { get { echo "hook\n"; return $this->backed; } }
    public int $virtual { get { echo "hook\n"; return 1; } }
}

$class = new ReflectionClass(Account::class);
$ghost = $class->newLazyGhost(function () { echo "initialiser\n"; });
$proxy = $class->newLazyProxy(function () { echo "initialiser\n"; return new Account(); });
$eager = new Account();

ob_start();
foreach ([$ghost, $proxy, $eager] as $object) {
    echo inspect($object), refcount($object), scope();
    dump($object);
}
var_dump(preg_match('/hook|initialiser/', ob_get_clean()));
var_dump($class->isUninitializedLazyObject($ghost), $class->isUninitializedLazyObject($proxy));
var_dump(inspect($eager->plain)->isReference, inspect($eager->backed)->isReference, inspect($eager->virtual)->isReference);

class Audited extends Account
{
    public int $plain = 2 { get { echo "hook\n"; return 3; } }
}
$audited = new Audited();
var_dump(str_contains(scope(), "  ->plain = 2\n"));
--EXPECT--
int(0)
bool(true)
bool(true)
hook
hook
bool(false)
NULL
NULL
bool(true)
