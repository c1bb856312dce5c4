<?php
namespace App;

use stdClass as Bag;

const LIMIT = 3;
function remember($item = array(1, array(2)))
{
    static $count, $items = array();
    global $bag, $other;
    $items[] = $item;
    return LIMIT;
}
$bag = new Bag();
$limit = remember();
foreach (array(1, 2) as $n): ?>
<li><?= $n, $limit ?></li>
<?php endforeach ?>
