--TEST--
The comparison reports each fault that is planted in the model, with its line, path and both states
--FILE--
<?php
require __DIR__ . '/command.inc';
$code = '<?php
$a = range(1, 3);
$b = $c = $a;
$b[] = 4;
$o = new stdClass;
$p = $o;
unset($p);
';
command(['verify', '-'], $code);
foreach (['lost-increment', 'skipped-separation', 'missed-root'] as $fault) {
    command(['verify', "--plant=$fault", '-'], $code);
}
?>
--EXPECT--
-: agrees: 6 statements, 7 full comparisons
1 agree, 0 diverge, 0 unsupported
status 0
-: diverges on line 3: $a
    engine: array(3) used=3 capacity=8 refcount=3 collectable packed
    model:  array(3) used=3 capacity=8 refcount=2 collectable packed
0 agree, 1 diverge, 0 unsupported
status 1
-: diverges on line 4: $a
    engine: array(3) used=3 capacity=8 refcount=2 collectable packed
    model:  array(4) used=4 capacity=8 refcount=3 collectable packed
0 agree, 1 diverge, 0 unsupported
status 1
-: diverges on line 7: $o
    engine: object(stdClass)#1 refcount=1 collectable buffered root=1 purple
    model:  object(stdClass)#1 refcount=1 collectable
  and the number of buffered roots
    engine: 1
    model:  0
0 agree, 1 diverge, 0 unsupported
status 1
