<?php
list($a[], $a[], $a[]) = array(1, 2, 3);
list($b, $b) = array("first", "second");
$c = array("x", "y");
list($d, $c) = $c;
list($a[0], $a[2]) = array($a[2], $a[0]);
list($e, list($f, , $g)) = array($d, array(1, 2));
foreach (array(array(1, 2), array(3, 4)) as $k => list($e, $f)) {
    echo $e, $f;
}
