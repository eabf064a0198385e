BEGIN TRANSACTION;
CREATE TABLE audit (
    id TEXT NOT NULL,
    at REAL NOT NULL,
    session TEXT NOT NULL,
    request TEXT NOT NULL,
    subject TEXT NOT NULL,
    outcome TEXT NOT NULL,
    actor TEXT NOT NULL,
    reference TEXT NOT NULL,
    PRIMARY KEY (at, id)
) WITHOUT ROWID;
CREATE TABLE conversations (
    id TEXT PRIMARY KEY,
    session INTEGER NOT NULL,
    bot TEXT NOT NULL,
    channel TEXT NOT NULL,
    status TEXT NOT NULL,
    started REAL NOT NULL,
    updated REAL NOT NULL,
    window_start INTEGER NOT NULL,
    requests INTEGER NOT NULL,
    due REAL,
    record TEXT NOT NULL
);
INSERT INTO "conversations" VALUES('23a7a649ea1e26429796',1,'task','test','waiting',1798000000.0,1798000000.0,0,0,1798086400.0,'{"address":{"channel":"test","account":"","chat":"user","user":"user"},"session":{"status":"waiting","started":1798000000.0,"updated":1798000000.0,"progress":{"fingerprint":"ba59bae49e781163","message":"go","frame":{"children":{"asker@1":{"instruction":"","spent":[0,1],"listening":true}}},"floor":"task@1/asker@1","question":"Which colour?"},"runs":1,"events":2,"window":[0]},"letters":1,"minute":[1798000000.0,1]}');
INSERT INTO "conversations" VALUES('5a9d3f52630e56e7b148',1,'approval','test','waiting',1798000000.0,1798000000.0,0,1,1798000900.0,'{"address":{"channel":"test","account":"","chat":"user","user":"user"},"session":{"status":"waiting","started":1798000000.0,"updated":1798000000.0,"progress":{"fingerprint":"32de2d30154f396a","message":"go","frame":{"children":{"payer@1":{"instruction":"","spent":[0,1],"calls":[{"id":"call_e8d65e65949a10b6","name":"pay","args":{},"request":"646e9a66d99e","state":{},"checked":true}],"text":""}}}},"runs":1,"events":4,"window":[0]},"requests":{"646e9a66d99e":{"kind":"approval","title":"Allow pay?","id":"646e9a66d99e","path":"approval@1/payer@1/call_e8d65e65949a10b6","tool":"pay","quorum":2,"place":{"channel":"test","chat":"staff"},"refs":["2"],"opened":1798000000.0,"remind":1798000900.0,"expires":1798001800.0}},"letters":2,"minute":[1798000000.0,1]}');
INSERT INTO "conversations" VALUES('d943adc300add948b274',1,'user_approval','test','waiting',1798000000.0,1798000000.0,0,0,1798001800.0,'{"address":{"channel":"test","account":"","chat":"user","user":"user"},"session":{"status":"waiting","started":1798000000.0,"updated":1798000000.0,"progress":{"fingerprint":"6ed2df4d8b24e56d","message":"go","frame":{"children":{"payer@1":{"instruction":"","spent":[0,1],"calls":[{"id":"call_7739ec069ba158e2","name":"pay","args":{},"request":"2442828949bd","state":{},"checked":true}],"text":""}}}},"runs":1,"events":3,"window":[0]},"requests":{"2442828949bd":{"kind":"approval","title":"Allow pay?","id":"2442828949bd","by":"user","path":"user_approval@1/payer@1/call_7739ec069ba158e2","tool":"pay","place":{"channel":"test","chat":"user"},"refs":["1"],"opened":1798000000.0,"expires":1798001800.0}},"letters":1,"minute":[1798000000.0,1]}');
INSERT INTO "conversations" VALUES('fc9f806564ffec4ec098',1,'question','test','waiting',1798000000.0,1798000000.0,0,0,1798086400.0,'{"address":{"channel":"test","account":"","chat":"user","user":"user"},"session":{"status":"waiting","started":1798000000.0,"updated":1798000000.0,"progress":{"fingerprint":"b0908c70f6963588","message":"go","frame":{"children":{"count@1":{"asking":{"prompt":"How many?","choices":[],"share_contact":false,"request":""}}}},"floor":"question@1/count@1","question":"How many?"},"runs":1,"events":2,"window":[0]},"letters":1,"minute":[1798000000.0,1]}');
INSERT INTO "conversations" VALUES('eb03da442aaf4d6442da',1,'tool','test','waiting',1798000000.0,1798000000.0,0,1,1798000900.0,'{"address":{"channel":"test","account":"","chat":"user","user":"user"},"session":{"status":"waiting","started":1798000000.0,"updated":1798000000.0,"progress":{"fingerprint":"f5d2b788922ac229","message":"go","frame":{"children":{"desk@1":{"arrivals":[{"node":"sign","number":1,"input":"go","forks":[],"branch":""}],"visits":{"sign":1},"spent":[0,1],"children":{"sign@1":{"call":{"id":"call_6a1b53e297e0a589","name":"sign","args":{},"request":"94783f8a3f4f","state":{},"checked":true}}}}}}},"runs":1,"events":3,"window":[0]},"requests":{"94783f8a3f4f":{"kind":"approval","title":"Allow sign?","id":"94783f8a3f4f","path":"tool@1/desk@1/sign@1/call_6a1b53e297e0a589","tool":"sign","place":{"channel":"test","chat":"staff"},"refs":["2"],"opened":1798000000.0,"remind":1798000900.0,"expires":1798001800.0}},"letters":2,"minute":[1798000000.0,1]}');
INSERT INTO "conversations" VALUES('d253be4a13bc1de2aad4',1,'retry','test','waiting',1798000000.0,1798000000.0,0,0,1.79800000902208495143e+09,'{"address":{"channel":"test","account":"","chat":"user","user":"user"},"session":{"status":"waiting","started":1798000000.0,"updated":1798000000.0,"progress":{"fingerprint":"bfa22b3c389c1916","message":"go","frame":{"children":{"shaky@1":{"failures":1,"retry_at":1798000009.022085}}},"wake_at":1798000009.022085},"runs":1,"events":3,"window":[0]},"letters":1,"minute":[1798000000.0,1]}');
INSERT INTO "conversations" VALUES('3ad12e83d86c8adfad5c',1,'outage','test','waiting',1798000000.0,1798000000.0,0,0,1.7980000008122723103e+09,'{"address":{"channel":"test","account":"","chat":"user","user":"user"},"session":{"status":"waiting","started":1798000000.0,"updated":1798000000.0,"progress":{"fingerprint":"9e67addb3ea0b2c1","message":"go","frame":{"children":{"unlucky@1":{"instruction":"","spent":[0,1],"outage":{"since":1798000000.0,"failures":1,"next":1798000000.8122723}}}},"wake_at":1798000000.8122723},"runs":1,"events":3,"window":[0]},"letters":1,"minute":[1798000000.0,1]}');
INSERT INTO "conversations" VALUES('2aa091f0523492ec27c3',1,'graph','test','waiting',1798000000.0,1798000000.0,0,1,1798000900.0,'{"address":{"channel":"test","account":"","chat":"user","user":"user"},"session":{"status":"waiting","started":1798000000.0,"updated":1798000000.0,"progress":{"fingerprint":"e39d1577b0f025da","message":"go","frame":{"children":{"fan@1":{"arrivals":[{"node":"left","number":1,"input":"go","forks":["1.0"],"branch":"graph.fan.left"},{"node":"right","number":1,"input":"go","forks":["1.1"],"branch":"graph.fan.right"}],"visits":{"left":1,"right":1},"spent":[0,2],"children":{"left@1":{"instruction":"","spent":[0,1],"listening":true},"right@1":{"instruction":"","spent":[0,1],"calls":[{"id":"call_c5670b2aa97703f6","name":"pay","args":{},"request":"30b35f9d93a8","state":{},"checked":true}],"text":""}}}}},"floor":"graph@1/fan@1/left@1","question":"Which colour?"},"runs":1,"forks":1,"events":7,"window":[0]},"requests":{"30b35f9d93a8":{"kind":"approval","title":"Allow pay?","id":"30b35f9d93a8","path":"graph@1/fan@1/right@1/call_c5670b2aa97703f6","tool":"pay","place":{"channel":"test","chat":"staff"},"refs":["2"],"opened":1798000000.0,"remind":1798000900.0,"expires":1798001800.0}},"letters":3,"minute":[1798000000.0,1]}');
INSERT INTO "conversations" VALUES('665dabbca7ba23ab6f75',1,'parallel','test','waiting',1798000000.0,1798000000.0,0,1,1798000900.0,'{"address":{"channel":"test","account":"","chat":"user","user":"user"},"session":{"status":"waiting","started":1798000000.0,"updated":1798000000.0,"progress":{"fingerprint":"2ba0481b1b8f9211","message":"go","frame":{"children":{"sides@1":{"shared":{},"fork":1,"outputs":{},"children":{"one@1":{"instruction":"","spent":[0,1],"listening":true},"two@1":{"instruction":"","spent":[0,1],"question":{"kind":"model","message":"Which colour?","data":{"seconds":0.0,"signed":true}}},"three@1":{"instruction":"","spent":[0,1],"calls":[{"id":"call_9503eb05a7e0e1c0","name":"pay","args":{},"request":"f55eb029a6a3","state":{},"checked":true}],"text":""}}}}},"floor":"parallel@1/sides@1/one@1","question":"Which colour?"},"runs":1,"forks":1,"events":5,"window":[0]},"requests":{"f55eb029a6a3":{"kind":"approval","title":"Allow pay?","id":"f55eb029a6a3","path":"parallel@1/sides@1/three@1/call_9503eb05a7e0e1c0","tool":"pay","place":{"channel":"test","chat":"staff"},"refs":["2"],"opened":1798000000.0,"remind":1798000900.0,"expires":1798001800.0}},"letters":3,"minute":[1798000000.0,1]}');
INSERT INTO "conversations" VALUES('1a519e94d10fd70f2522',1,'loop','test','waiting',1798000000.0,1798000000.0,0,0,1798086400.0,'{"address":{"channel":"test","account":"","chat":"user","user":"user"},"session":{"status":"waiting","started":1798000000.0,"updated":1798000000.0,"progress":{"fingerprint":"9ea05d91663c49fd","message":"go","frame":{"children":{"laps@1":{"children":{"asker@1":{"instruction":"","spent":[0,1],"listening":true}}}}},"floor":"loop@1/laps@1/asker@1","question":"Which colour?"},"runs":1,"events":2,"window":[0]},"letters":1,"minute":[1798000000.0,1]}');
INSERT INTO "conversations" VALUES('c4c1181528079c479586',1,'map','test','waiting',1798000000.0,1798000000.0,0,0,1798086400.0,'{"address":{"channel":"test","account":"","chat":"user","user":"user"},"session":{"status":"waiting","started":1798000000.0,"updated":1798000000.0,"progress":{"fingerprint":"7294706a76f0c131","message":"go","frame":{"children":{"listed@1":{"children":{"each@1":{"fork":1,"outputs":{},"children":{"confirm@1":{"asking":{"prompt":"Keep a?","choices":["Yes","No"],"share_contact":false,"request":"930820ce29e7"}},"confirm@2":{"asking":{"prompt":"Keep b?","choices":["Yes","No"],"share_contact":false}}}}},"step":1,"output":["a","b"]}}},"floor":"map@1/listed@1/each@1/confirm@1","question":"Keep a?"},"runs":1,"forks":1,"events":3,"window":[0]},"requests":{"930820ce29e7":{"kind":"choice","title":"Keep a?","id":"930820ce29e7","by":"user","path":"map@1/listed@1/each@1/confirm@1","choices":["Yes","No"],"place":{"channel":"test","chat":"user"},"refs":["1"],"opened":1798000000.0}},"letters":1,"minute":[1798000000.0,1]}');
INSERT INTO "conversations" VALUES('c5bf854b959994042c9d',1,'conditional','test','waiting',1798000000.0,1798000000.0,0,0,1798086400.0,'{"address":{"channel":"test","account":"","chat":"user","user":"user"},"session":{"status":"waiting","started":1798000000.0,"updated":1798000000.0,"progress":{"fingerprint":"0651f173ebd36df1","message":"go","frame":{"children":{"rule@1":{"route":true,"children":{"asker@1":{"instruction":"","spent":[0,1],"listening":true}}}}},"floor":"conditional@1/rule@1/asker@1","question":"Which colour?"},"runs":1,"events":3,"window":[0]},"letters":1,"minute":[1798000000.0,1]}');
INSERT INTO "conversations" VALUES('49444349e5a5c0d798fa',1,'router','test','waiting',1798000000.0,1798000000.0,0,1,1798000900.0,'{"address":{"channel":"test","account":"","chat":"user","user":"user"},"session":{"status":"waiting","started":1798000000.0,"updated":1798000000.0,"progress":{"fingerprint":"751d87ef347441e5","message":"go","frame":{"children":{"router@1":{"spent":[0,1],"route":"x","children":{"x@1":{"instruction":"","spent":[0,1],"calls":[{"id":"call_59a562960e10a6dd","name":"pay","args":{},"request":"77f174d6126b","state":{},"checked":true}],"text":""}}}}}},"runs":1,"events":5,"window":[0]},"requests":{"77f174d6126b":{"kind":"approval","title":"Allow pay?","id":"77f174d6126b","path":"router@1/router@1/x@1/call_59a562960e10a6dd","tool":"pay","place":{"channel":"test","chat":"staff"},"refs":["2"],"opened":1798000000.0,"remind":1798000900.0,"expires":1798001800.0}},"letters":2,"minute":[1798000000.0,1]}');
CREATE TABLE ended_sessions (
    conversation TEXT NOT NULL,
    session INTEGER NOT NULL,
    bot TEXT NOT NULL,
    channel TEXT NOT NULL,
    status TEXT NOT NULL,
    started REAL NOT NULL,
    updated REAL NOT NULL,
    PRIMARY KEY (conversation, session)
) WITHOUT ROWID;
CREATE TABLE events (
    conversation TEXT NOT NULL,
    session INTEGER NOT NULL,
    position INTEGER NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (conversation, session, position)
);
INSERT INTO "events" VALUES('23a7a649ea1e26429796',1,1,'[{"kind":"user","time":1798000000.0,"run":1,"author":"user","data":{"text":"go"}},{"kind":"model","time":1798000000.0,"author":"asker","path":"task@1/asker@1","message":"Which colour?","data":{"seconds":0.0}}]');
INSERT INTO "events" VALUES('5a9d3f52630e56e7b148',1,3,'[{"kind":"user","time":1798000000.0,"run":1,"author":"user","data":{"text":"go"}},{"kind":"model","time":1798000000.0,"author":"payer","path":"approval@1/payer@1","data":{"seconds":0.0,"calls":[{"id":"call_e8d65e65949a10b6","name":"pay","args":{}}]}},{"kind":"notice","time":1798000000.0,"author":"","path":"","message":"Our staff are checking this. I''ll write as soon as they decide."},{"kind":"request","time":1798000000.0,"author":"payer","path":"approval@1/payer@1","data":{"id":"646e9a66d99e","kind":"approval","by":"staff","title":"Allow pay?","tool":"pay","args":{}}}]');
INSERT INTO "events" VALUES('d943adc300add948b274',1,2,'[{"kind":"user","time":1798000000.0,"run":1,"author":"user","data":{"text":"go"}},{"kind":"model","time":1798000000.0,"author":"payer","path":"user_approval@1/payer@1","data":{"seconds":0.0,"calls":[{"id":"call_7739ec069ba158e2","name":"pay","args":{}}]}},{"kind":"request","time":1798000000.0,"data":{"id":"2442828949bd","kind":"approval","by":"user","title":"Allow pay?","tool":"pay","args":{}}}]');
INSERT INTO "events" VALUES('fc9f806564ffec4ec098',1,0,'[{"kind":"user","time":1798000000.0,"run":1,"author":"user","data":{"text":"go"}}]');
INSERT INTO "events" VALUES('fc9f806564ffec4ec098',1,1,'[{"kind":"node","time":1798000000.0,"run":1,"author":"count","path":"question@1/count@1","message":"How many?","data":{"share_contact":false}}]');
INSERT INTO "events" VALUES('eb03da442aaf4d6442da',1,2,'[{"kind":"user","time":1798000000.0,"run":1,"author":"user","data":{"text":"go"}},{"kind":"notice","time":1798000000.0,"author":"","message":"Our staff are checking this. I''ll write as soon as they decide."},{"kind":"request","time":1798000000.0,"author":"sign","path":"tool@1/desk@1/sign@1","data":{"id":"94783f8a3f4f","kind":"approval","by":"staff","title":"Allow sign?","tool":"sign","args":{}}}]');
INSERT INTO "events" VALUES('d253be4a13bc1de2aad4',1,0,'[{"kind":"user","time":1798000000.0,"run":1,"author":"user","data":{"text":"go"}}]');
INSERT INTO "events" VALUES('d253be4a13bc1de2aad4',1,2,'[{"kind":"node","time":1798000000.0,"run":1,"author":"shaky","path":"retry@1/shaky@1","data":{"retrying":"ConnectionError","text":""}},{"kind":"notice","time":1798000000.0,"author":"","path":"","message":"I''m having technical trouble. I have your message and will answer as soon as I can."}]');
INSERT INTO "events" VALUES('3ad12e83d86c8adfad5c',1,2,'[{"kind":"user","time":1798000000.0,"run":1,"author":"user","data":{"text":"go"}},{"kind":"node","time":1798000000.0,"author":"unlucky","path":"outage@1/unlucky@1","data":{"retrying":"ModelUnavailable","text":"A scripted outage."}},{"kind":"notice","time":1798000000.0,"author":"","path":"","message":"I''m having technical trouble. I have your message and will answer as soon as I can."}]');
INSERT INTO "events" VALUES('2aa091f0523492ec27c3',1,0,'[{"kind":"user","time":1798000000.0,"run":1,"author":"user","data":{"text":"go"}}]');
INSERT INTO "events" VALUES('2aa091f0523492ec27c3',1,6,'[{"kind":"input","time":1798000000.0,"run":1,"author":"left","path":"graph@1/fan@1/left@1","branch":"graph.fan.left","forks":["1.0"],"data":{"text":"go","role":"user"}},{"kind":"model","time":1798000000.0,"message":"Which colour?","data":{"seconds":0.0,"signed":true}},{"kind":"input","time":1798000000.0,"author":"right","path":"graph@1/fan@1/right@1","branch":"graph.fan.right","forks":["1.1"],"data":{"text":"go","role":"user"}},{"kind":"model","time":1798000000.0,"data":{"seconds":0.0,"calls":[{"id":"call_c5670b2aa97703f6","name":"pay","args":{}}]}},{"kind":"notice","time":1798000000.0,"author":"","path":"","branch":"","forks":[],"message":"Our staff are checking this. I''ll write as soon as they decide."},{"kind":"request","time":1798000000.0,"author":"right","path":"graph@1/fan@1/right@1","branch":"graph.fan.right","forks":["1.1"],"data":{"id":"30b35f9d93a8","kind":"approval","by":"staff","title":"Allow pay?","tool":"pay","args":{}}}]');
INSERT INTO "events" VALUES('665dabbca7ba23ab6f75',1,0,'[{"kind":"user","time":1798000000.0,"run":1,"author":"user","data":{"text":"go"}}]');
INSERT INTO "events" VALUES('665dabbca7ba23ab6f75',1,4,'[{"kind":"model","time":1798000000.0,"run":1,"author":"one","path":"parallel@1/sides@1/one@1","branch":"parallel.sides.one","forks":["1.0"],"message":"Which colour?","data":{"seconds":0.0,"signed":true}},{"kind":"model","time":1798000000.0,"author":"three","path":"parallel@1/sides@1/three@1","branch":"parallel.sides.three","forks":["1.2"],"data":{"seconds":0.0,"calls":[{"id":"call_9503eb05a7e0e1c0","name":"pay","args":{}}]}},{"kind":"notice","time":1798000000.0,"author":"","path":"","branch":"","forks":[],"message":"Our staff are checking this. I''ll write as soon as they decide."},{"kind":"request","time":1798000000.0,"author":"three","path":"parallel@1/sides@1/three@1","branch":"parallel.sides.three","forks":["1.2"],"data":{"id":"f55eb029a6a3","kind":"approval","by":"staff","title":"Allow pay?","tool":"pay","args":{}}}]');
INSERT INTO "events" VALUES('1a519e94d10fd70f2522',1,1,'[{"kind":"user","time":1798000000.0,"run":1,"author":"user","data":{"text":"go"}},{"kind":"model","time":1798000000.0,"author":"asker","path":"loop@1/laps@1/asker@1","message":"Which colour?","data":{"seconds":0.0}}]');
INSERT INTO "events" VALUES('c4c1181528079c479586',1,0,'[{"kind":"user","time":1798000000.0,"run":1,"author":"user","data":{"text":"go"}}]');
INSERT INTO "events" VALUES('c4c1181528079c479586',1,2,'[{"kind":"node","time":1798000000.0,"run":1,"author":"items","path":"map@1/listed@1/items@1","output":["a","b"]},{"kind":"request","time":1798000000.0,"author":"confirm","path":"map@1/listed@1/each@1/confirm@1","branch":"map.listed.each.1","forks":["1.0"],"data":{"id":"930820ce29e7","kind":"choice","by":"user","title":"Keep a?","choices":["Yes","No"]}}]');
INSERT INTO "events" VALUES('c5bf854b959994042c9d',1,0,'[{"kind":"user","time":1798000000.0,"run":1,"author":"user","data":{"text":"go"}}]');
INSERT INTO "events" VALUES('c5bf854b959994042c9d',1,2,'[{"kind":"node","time":1798000000.0,"run":1,"author":"rule","path":"conditional@1/rule@1","route":true},{"kind":"model","time":1798000000.0,"author":"asker","path":"conditional@1/rule@1/asker@1","message":"Which colour?","data":{"seconds":0.0}}]');
INSERT INTO "events" VALUES('49444349e5a5c0d798fa',1,4,'[{"kind":"user","time":1798000000.0,"run":1,"author":"user","data":{"text":"go"}},{"kind":"node","time":1798000000.0,"author":"router","path":"router@1/router@1","route":"x","data":{"seconds":0.0}},{"kind":"model","time":1798000000.0,"author":"x","path":"router@1/router@1/x@1","data":{"seconds":0.0,"calls":[{"id":"call_59a562960e10a6dd","name":"pay","args":{}}]}},{"kind":"notice","time":1798000000.0,"author":"","path":"","message":"Our staff are checking this. I''ll write as soon as they decide."},{"kind":"request","time":1798000000.0,"author":"x","path":"router@1/router@1/x@1","data":{"id":"77f174d6126b","kind":"approval","by":"staff","title":"Allow pay?","tool":"pay","args":{}}}]');
CREATE TABLE inbox (
    number INTEGER PRIMARY KEY,
    key TEXT NOT NULL UNIQUE,
    conversation TEXT NOT NULL,
    at REAL NOT NULL,
    body TEXT NOT NULL
);
CREATE TABLE links (
    key TEXT PRIMARY KEY,
    conversation TEXT NOT NULL,
    session INTEGER NOT NULL,
    body TEXT NOT NULL
) WITHOUT ROWID;
INSERT INTO "links" VALUES('10b7445b83c8f2e0f93efcd3ef8e02c3','d943adc300add948b274',1,'{"place":{"channel":"test","chat":"user"},"ref":"1"}');
INSERT INTO "links" VALUES('44d3a5319ed0e89f17a0bf5ba5ad8ebd','5a9d3f52630e56e7b148',1,'{"place":{"channel":"test","chat":"staff"},"ref":"2"}');
CREATE TABLE outbox (
    conversation TEXT NOT NULL,
    number INTEGER NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (conversation, number)
) WITHOUT ROWID;
CREATE TABLE seen (key TEXT PRIMARY KEY, at REAL NOT NULL) WITHOUT ROWID;
INSERT INTO "seen" VALUES('008e1d244e984d52494fc7ee0b3bfd8d',1798000000.0);
INSERT INTO "seen" VALUES('126be5284e647fee094d0420d15679b2',1798000000.0);
INSERT INTO "seen" VALUES('1275b136623524101c1b6438ed70edf2',1798000000.0);
INSERT INTO "seen" VALUES('486d760d2e0b581e11a89346c6a7418f',1798000000.0);
INSERT INTO "seen" VALUES('58b06e11b44064b9a2111111b9dddbbf',1798000000.0);
INSERT INTO "seen" VALUES('5e7b0b5b07c1e02db219797755102f45',1798000000.0);
INSERT INTO "seen" VALUES('6aed8030849f449d9df62367a7a1054d',1798000000.0);
INSERT INTO "seen" VALUES('82cc6b7a7b1a2976f5cb77679af5aab5',1798000000.0);
INSERT INTO "seen" VALUES('86f750ec713362b87ea056ad76648431',1798000000.0);
INSERT INTO "seen" VALUES('8a6f18dbe01d6c0e42c99cbad1493a60',1798000000.0);
INSERT INTO "seen" VALUES('bfeb7c2652a3ebf835ed107be843a155',1798000000.0);
INSERT INTO "seen" VALUES('d65fb8c7b5949f46b6fea649a92f5b54',1798000000.0);
INSERT INTO "seen" VALUES('ed8e1917ac758e574d55e5cbd95af134',1798000000.0);
CREATE INDEX conversations_due ON conversations (due) WHERE due IS NOT NULL;
CREATE INDEX conversations_updated ON conversations (updated);
CREATE INDEX conversations_asking ON conversations (started, requests) WHERE requests > 0;
CREATE INDEX ended_sessions_updated ON ended_sessions (updated);
CREATE VIEW sessions AS
SELECT id AS conversation, session, bot, channel, status, started, updated
FROM conversations WHERE started > 0 AND channel != ''
UNION ALL
SELECT * FROM ended_sessions;
CREATE INDEX seen_at ON seen (at);
CREATE INDEX inbox_conversation ON inbox (conversation);
CREATE TRIGGER inbox_seen AFTER INSERT ON inbox
BEGIN
    INSERT OR IGNORE INTO seen VALUES (new.key, new.at);
END;
CREATE INDEX links_conversation ON links (conversation);
COMMIT;
PRAGMA application_id = 1651471475;
PRAGMA user_version = 1;
