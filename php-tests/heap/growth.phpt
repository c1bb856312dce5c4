--TEST--
The first group of since() names the leak
--FILE--
<?php
require __DIR__ . '/growth.inc';
--EXPECT--
cache: State::$value[*]  (1,000 more Job, holding 1,000 string)
one of two queues: State::$queues['done'][*]  (1,000 more Job, holding 1,000 string)
integers: State::$value  (array grew)
a string: State::$value  (string grew)
a new container: State::$value[*]  (1,000 more Job, holding 1,000 string)
a list: State::$value->next  (1,000 more Job)
an object as a map: State::$value->*  (1,000 more Job, holding 1,000 string)
listeners: State::$value[*]  (1,000 more Closure of growth.inc:N, holding 1,000 string, 1,000 Job)
garbage: {garbage}  (1,000 more Job, holding 1,000 string)
a bounded queue: nothing
a move: nothing
no change: 0 bytes in 0 groups
