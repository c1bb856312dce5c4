--TEST--
Flags, the root buffer, array layouts and object states
--FILE--
<?php
use function ZvalScope\inspect;

function flags(ZvalScope\Zval $zval): void
{
    $set = array_keys(array_filter(get_object_vars($zval), fn ($value) => $value === true));
    echo "$zval->type $zval->typeFlags ", json_encode($zval->refcount), ' ', implode(' ', $set), "\n";
}
foreach ([null, true, 1, 1.5, 'literal', uniqid(), [], range(1, 2), new stdClass(), tmpfile()] as $value) {
    flags(inspect($value));
}

echo "-- the root buffer\n";
gc_collect_cycles();
$object = new stdClass();
echo json_encode(inspect($object)->gc), "\n";
$other = $object;
$other = null;
$gc = inspect($object)->gc;
var_dump($gc->isBuffered, $gc->rootIndex > 0, $gc->color);
gc_collect_cycles();
echo json_encode(inspect($object)->gc), "\n";

echo "-- an index that the engine has compressed\n";
gc_disable();
for ($many = []; count($many) < 530_000; $other = null) {
    $many[] = $other = new stdClass();
}
var_dump(inspect($many[500_000])->gc->rootIndex >= 500_000, inspect($many[529_999])->gc->isBuffered, inspect($many[529_999])->gc->rootIndex);
unset($many);

echo "-- layouts\n";
$array = [];
for ($i = 0; $i < 9; $i++) {
    $array[] = $i;
}
unset($array[2]);
echo json_encode(inspect($array)->array), "\n";
$array['key'] = 1;
echo json_encode(inspect($array)->array), "\n";

echo "-- objects\n";
final class Phoenix { public function __destruct() { $GLOBALS['risen'] = $this; } }
new Phoenix();
$info = inspect($risen)->object;
var_dump($info->class, $info->handle === spl_object_id($risen), $info->isDestructed, $info->isWeaklyReferenced);
$weak = WeakReference::create($risen);
var_dump(inspect($risen)->object->isWeaklyReferenced, inspect($risen)->isPersistent);
$alias = &$array;
echo inspect($array), "\n";
--EXPECTF--
null 0 null 
bool 0 null 
int 0 null 
float 0 null 
string 0 null isCopyable isInterned
string 1 2 isRefcounted isCopyable
array 0 null isCopyable isImmutable
array 3 2 isRefcounted isCollectable isCopyable
object 3 2 isRefcounted isCollectable
resource 1 2 isRefcounted
-- the root buffer
{"flags":0,"isBuffered":false,"rootIndex":null,"color":"black"}
bool(true)
bool(true)
string(6) "purple"
{"flags":0,"isBuffered":false,"rootIndex":null,"color":"black"}
-- an index that the engine has compressed
bool(true)
bool(true)
NULL
-- layouts
{"count":8,"used":9,"capacity":16,"isPacked":true}
{"count":9,"used":9,"capacity":16,"isPacked":false}
-- objects
string(7) "Phoenix"
bool(true)
bool(true)
bool(false)
bool(true)
bool(false)
array(9), refcount 1, %d bytes, behind a reference with refcount 2
